#pragma once

#include <condition_variable>
#include <thread>

#include "search/index/postgres/tables.hpp"
#include "search/index/vectorizer.hpp"

namespace memoor::search::postgres {

/// Copies the corpus's passages up to its `remote_ceiling` to PostgreSQL. A background thread compares the corpus with
/// the tables and sends the difference, so no write waits for the database, and no queue is needed during an outage.
/// Any thread may call it. Only `adjust_health` may be called with the corpus locked.
class Mirror {
 public:
  Mirror(Location location, std::string generation, const SharedCorpus& corpus, TextStore& texts,
         Vectorizer& vectorizer);
  ~Mirror();

  /// What the tables can answer.
  struct SyncState {
    /// Rises with each new connection of the mirror.
    uint64_t session = 0;
    /// The tables have the terms of all passages up to this id.
    PassageId terms_to = 0;
    Hash model = 0;
    bool has_hnsw = false;
  };
  /// Waits briefly for a small backlog. Nothing while the database is failing.
  std::optional<SyncState> catch_up();

  /// Stops searches from using the database until the background thread has seen it work again.
  void suspend(const Error& error);

  /// Drops the tables, and then fills them again. If the database is down, it gives an error and does this later.
  Result<> recreate_tables(std::string generation);

  /// Lowers the state if the database is failing or lags behind the corpus.
  Health adjust_health(const Corpus& corpus, Health health) const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Difference;

  void run(const std::stop_token& stop);
  /// Runs one session until a failure, or until it is stopped.
  Result<> replicate(const std::string& generation, const std::stop_token& stop);
  Difference compare(const Corpus& corpus, std::span<const StoredPassage> stored) const;
  Result<> send(Tables& tables, Difference& difference, std::vector<StoredPassage>& stored);
  /// Sleeps until the corpus has changed, and meanwhile checks that the tables are still there.
  Result<> wait_for_change(Tables& tables, uint64_t version, const std::stop_token& stop);
  uint64_t corpus_version() const;
  void record_failure(const Error& error) REQUIRES(mutex_);

  const Location location_;
  const SharedCorpus& corpus_;
  TextStore& texts_;
  Vectorizer& vectorizer_;

  mutable Mutex mutex_;
  std::condition_variable_any changed_;
  /// The generation that the tables should have, and the one that they were last seen to have.
  std::string generation_ GUARDED_BY(mutex_);
  std::string created_generation_ GUARDED_BY(mutex_);
  /// Ends the current connection.
  std::stop_source session_ GUARDED_BY(mutex_);
  uint64_t sessions_ GUARDED_BY(mutex_) = 0;
  /// The last session that failed.
  uint64_t failed_session_ GUARDED_BY(mutex_) = 0;
  std::optional<SyncState> state_ GUARDED_BY(mutex_);
  Message failure_ GUARDED_BY(mutex_);
  /// The corpus's version that the tables were last seen to match.
  std::optional<uint64_t> synced_version_ GUARDED_BY(mutex_);
  bool is_far_behind_ GUARDED_BY(mutex_) = false;
  bool woken_ GUARDED_BY(mutex_) = false;

  std::jthread thread_;
};

}  // namespace memoor::search::postgres
