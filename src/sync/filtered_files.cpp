#include "sync/filtered_files.hpp"

#include <algorithm>
#include <random>

#include "git/filters.hpp"

namespace memoor::sync {
namespace {

/// Git rewrites its index for each batch of files.
constexpr size_t kFilteredBatchFiles = 100, kFilteredBatchBytes = size_t{32} << 20;
/// After this many, the cause is likely to be the same for all the other files.
constexpr size_t kMaxFilterFailures = 5;

}  // namespace

Result<FilterReport> run_filters(Branch& branch, const Remote& remote, std::set<git::Id>& unchanged,
                                 const std::stop_token& stop) {
  std::vector<std::pair<std::string, git::Id>> files(std::from_range,
                                                     TRY(git::unfiltered_files(branch.repository(), stop)));
  std::erase_if(files, [&](const auto& file) { return unchanged.contains(file.second); });
  // In a fixed order, a few files that always fail would keep the others from being tried.
  std::ranges::shuffle(files, std::minstd_rand(std::random_device()()));
  FilterReport report;
  std::vector<Branch::FilteredFile> batch;
  size_t batch_bytes = 0, failures = 0, pointers = 0;
  for (const auto& [path, blob] : files) {
    auto bytes = remote.smudge(path, blob);
    if (!bytes) {
      if (stop.stop_requested()) return std::unexpected(bytes.error());
      report.problem = message_with_hint(bytes.error());
      if (++failures == kMaxFilterFailures) break;
    } else if (git::blob_id(*bytes) == blob) {
      unchanged.insert(blob);
      pointers += git::lfs_object_of(*bytes).empty() ? 0 : 1;
    } else {
      batch_bytes += bytes->size();
      batch.emplace_back(path, blob, *std::move(bytes));
    }
    if (batch.size() < kFilteredBatchFiles && batch_bytes < kFilteredBatchBytes) continue;
    TRY(branch.write_filtered(std::exchange(batch, {})));
    batch_bytes = 0;
  }
  if (!batch.empty()) TRY(branch.write_filtered(batch));
  if (pointers > 0) {
    report.note = msg("sync.lfs_pointers",
                      "Files that are only Git LFS pointers on this device: {}. To get them, install Git LFS, run `git "
                      "lfs install`, and sync again.",
                      pointers);
  }
  return report;
}

}  // namespace memoor::sync
