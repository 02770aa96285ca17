#pragma once

#include <condition_variable>
#include <thread>

#include "search/links/linking.hpp"
#include "search/rank/first_stage.hpp"

namespace memoor::search {

/// A background thread that reads each passage once it has its vector: it classifies the passage, and links it to the
/// older records that it may outdate. Any thread may call it, but not with the corpus locked.
class Linker {
 public:
  /// Calls `use` with the signals of a search, while the corpus is locked. `Privacy` is that of the text searched for.
  using Retrieve =
      std::function<Result<>(const RetrievalRequest&, Privacy, const std::function<Result<>(const Signals&)>& use)>;

  Linker(SharedCorpus& corpus, TextStore& texts, FilterCache& filters, const Models& models, Retrieve retrieve)
      : corpus_(corpus), texts_(texts), filters_(filters), models_(models), retrieve_(std::move(retrieve)) {}

  /// The vectorizer must outlive the thread, which `stop` ends.
  void start(Vectorizer& vectorizer);
  void stop() { thread_ = {}; }

  /// Call it after passages or vectors were added.
  void wake();
  /// Waits briefly for a small backlog.
  void catch_up();

 private:
  void run(const std::stop_token& stop);
  /// Annotates the passages that are ready, the newest first.
  Result<> link_pending(const std::stop_token& stop);
  /// Adds the passages that must be linked again to `outdated`. Nothing if the passage has just been removed.
  Result<std::optional<Annotation>> annotate(PassageId id, bool is_bulk, std::vector<PassageId>& outdated);
  Result<> save(std::span<const Annotation> annotations);

  SharedCorpus& corpus_;
  TextStore& texts_;
  FilterCache& filters_;
  const Models& models_;
  const Retrieve retrieve_;
  Vectorizer* vectorizer_ = nullptr;

  Mutex mutex_;
  std::condition_variable_any changed_;
  /// Calls of `wake` are counted, so that a search waits for earlier changes and not for later ones.
  uint64_t wakes_ GUARDED_BY(mutex_) = 1;
  uint64_t wakes_served_ GUARDED_BY(mutex_) = 0;
  std::chrono::steady_clock::time_point behind_since_ GUARDED_BY(mutex_) = std::chrono::steady_clock::now();
  uint64_t wakes_awaited_ GUARDED_BY(mutex_) = 0;
  std::chrono::steady_clock::time_point last_wake_ GUARDED_BY(mutex_);
  size_t backlog_ GUARDED_BY(mutex_) = 0;
  std::jthread thread_;
};

}  // namespace memoor::search
