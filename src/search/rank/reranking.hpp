#pragma once

#include <condition_variable>
#include <thread>

#include "embedding/reranker.hpp"
#include "search/query.hpp"
#include "support/mutex.hpp"

namespace memoor::search {

/// Owns the reranker. A background thread loads the model and retries after a failure. Any thread may call it.
class Reranking {
 public:
  explicit Reranking(std::unique_ptr<embedding::Reranker> reranker)
      : reranker_(std::move(reranker)),
        downloads_(reranker_->needs_download()),
        thread_([this](const std::stop_token& stop) { load(stop); }) {}

  /// Reorders the best hits, given the text of each. The list of scores stays the same, so `min_score` means the same
  /// as without a reranker. Waits briefly for a model that is loading from disk, and does nothing if it is not ready.
  void reorder(std::string_view question, std::span<const std::string> texts, std::span<Hit> hits);

  /// Lowers a fresh state while the reranker is loading or failing.
  Health adjust_health(Health health) const;

 private:
  void load(const std::stop_token& stop);
  void record_failure(const Error& error) REQUIRES(mutex_);

  const std::unique_ptr<embedding::Reranker> reranker_;
  const bool downloads_;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();

  mutable Mutex mutex_;
  std::condition_variable_any changed_;
  bool loaded_ GUARDED_BY(mutex_) = false;
  Message failure_ GUARDED_BY(mutex_);
  std::jthread thread_;
};

}  // namespace memoor::search
