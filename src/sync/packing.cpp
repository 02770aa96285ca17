#include "sync/packing.hpp"

#include <re2/re2.h>

#include "git/program.hpp"
#include "git/repository.hpp"

namespace memoor::sync {
namespace {

/// About 150 transactions.
constexpr int kMostLoose = 1'000;
constexpr int kMostPacks = 30;

}  // namespace

Result<> pack_if_due(const Path& folder, const std::stop_token& stop) {
  const std::string counts = TRY(git::run_program(folder, {.arguments = {"count-objects", "-v"}, .stop = stop}));
  static const RE2 pattern(R"((?ms)^count: (\d+)$.*^packs: (\d+)$)");
  int loose = 0, packs = 0;
  if (!RE2::PartialMatch(counts, pattern, &loose, &packs) || (loose <= kMostLoose && packs <= kMostPacks)) return {};
  // Only the small packs are joined, so the work is in proportion to what is new.
  return git::run_gc(folder, TRY(git::Repository::open(folder)).own_folder(),
                     {.arguments = {"repack", "-d", "-l", "-n", "-q", "--threads=1", "--geometric=2"},
                      .limit = std::chrono::hours(1),
                      .stop = stop});
}

}  // namespace memoor::sync
