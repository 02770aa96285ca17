#include "server/trial.hpp"

#include <thread>

#include "git/repository.hpp"
#include "record/submission.hpp"
#include "server/service.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kText = "The lighthouse keeper waters the ferns on Tuesdays. 灯塔看守人每周二给蕨类浇水。";
constexpr std::string_view kQuestion = "When does the lighthouse keeper water the ferns?";
constexpr auto kPatience = 2min;

template <class T>
Result<T> step(const Message& action, Result<T> result) {
  if (!result) result.error().message = msg("trial.failed", "Could not {}. {}", action, result.error().message);
  return result;
}

Result<Receipt> save(const ServiceOptions& options) {
  const auto service = TRY(Service::open(options));
  const auto submission = read_submission({Form::memory}, {{"content", kText}});
  return TRY(service->writes.submit(access::local_owner(), submission)).results.front();
}

Result<> read_back(const Path& vault, const Receipt& receipt) {
  const auto repository = TRY(git::Repository::open(vault));
  const git::Id blob = TRY(repository.blob_at(TRY(repository.head()).commit, receipt.path));
  if (!blob.empty() && TRY(repository.blob(blob)).contains(kText) &&
      TRY(read_file(vault / receipt.path)).value_or("").contains(kText)) {
    return {};
  }
  return fail(Code::storage_failed, msg("trial.not_saved", "Its file or its commit does not hold it."),
              msg("trial.use_local_disk", "Put the home on a local disk."));
}

Result<> recall(const ServiceOptions& options, const Receipt& receipt) {
  const auto service = TRY(Service::open(options));
  const auto ask = [&] { return service->recaller.recall(access::local_owner(), {.query = std::string(kQuestion)}); };
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  Recall found = TRY(ask());
  while (found.index.state == search::IndexState::stale && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(50ms);
    found = TRY(ask());
  }
  if (options.embedding.model != "none" && found.index.state != search::IndexState::fresh) {
    return fail(Code::unavailable, found.index.detail,
                msg("trial.check_embedding", "Check the settings under [embedding]."));
  }
  found = TRY(ask());
  if (!found.memories.empty() && found.memories.front().record.id == receipt.id) return {};
  return fail(Code::internal, msg("trial.not_found", "The search did not find it."),
              msg("trial.try_default_model", "Try the default model, and report this if it fails too."));
}

}  // namespace

Result<> run_trial(const Path& folder, const embedding::Options& embedding) {
  ServiceOptions options{.home = Home(folder), .vault = Home(folder).default_vault(), .embedding = {.model = "none"}};
  const Receipt receipt = TRY(step(msg("trial.save", "save a memory"), save(options)));
  TRY(step(msg("trial.read_back", "read the memory back"), read_back(options.vault, receipt)));
  options.embedding = embedding;
  return step(msg("trial.recall", "recall the memory"), recall(options, receipt));
}

}  // namespace memoor
