#pragma once

#include "search/engine.hpp"
#include "sessions/turn_store.hpp"

namespace memoor::sessions {

/// Searches the kept turns. It has an engine of its own, so that they never affect the recall of facts. That engine is
/// opened only once there is a turn. Any thread may call it.
class TurnIndex {
 public:
  /// The embedder may be null.
  TurnIndex(TurnStore& store, Path folder, std::shared_ptr<embedding::Embedder> embedder)
      : store_(store), folder_(std::move(folder)), embedder_(std::move(embedder)) {}

  /// Indexes what has changed in the store. Vectors follow in the background.
  Result<> catch_up();
  /// The same, and leaves nothing of deleted turns in the files.
  Result<> erase_removed();

  /// A hit's key is its turn's `revision`, and its passage lies in the `indexed_text`.
  Result<search::Results> search(const search::Query& query);
  /// The content of `as_memory`, or the start and the end of a long one.
  static std::string indexed_text(const Turn& turn);

 private:
  /// Null if there has never been a turn.
  Result<search::Engine*> updated_engine();

  TurnStore& store_;
  const Path folder_;
  const std::shared_ptr<embedding::Embedder> embedder_;
  Mutex mutex_;
  std::unique_ptr<search::Engine> engine_ GUARDED_BY(mutex_);
  uint64_t indexed_changes_ GUARDED_BY(mutex_) = 0;
};

}  // namespace memoor::sessions
