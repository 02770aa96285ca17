#pragma once

#include <semaphore>

#include "search/index/postgres/mirror.hpp"
#include "search/index/postgres/options.hpp"
#include "search/rank/remote_candidates.hpp"

namespace memoor::search {

/// First-stage retrieval with PostgreSQL. It never holds the corpus's lock during a query, so no write waits for the
/// network. Any thread may call it. Only `adjust_health` may be called with the corpus locked.
class RemoteRetriever {
 public:
  /// The parts of the engine that it uses.
  struct Local {
    const SharedCorpus& corpus;
    TextStore& texts;
    PostingCache& postings;
    FilterCache& filters;
    Vectorizer& vectorizer;
  };

  static Result<std::unique_ptr<RemoteRetriever>> open(const postgres::Options& options, const Path& folder,
                                                       const Local& local);

  /// Null if the database is failing. While the database lacks an admitted passage, postings come from the local index.
  Result<std::unique_ptr<RemoteCandidates>> find(const RetrievalRequest& request);

  Result<> erase_removed();
  Health adjust_health(const Corpus& corpus, Health health) const {
    return mirror_.adjust_health(corpus, std::move(health));
  }

 private:
  using SyncState = postgres::Mirror::SyncState;
  struct Plan;
  static constexpr int kConnections = 4;

  RemoteRetriever(const postgres::Location& location, Path generation_file, std::string generation, const Local& local)
      : location_(location),
        generation_file_(std::move(generation_file)),
        local_(local),
        mirror_(location, std::move(generation), local.corpus, local.texts, local.vectorizer) {}

  Plan make_plan(const Corpus& corpus, const RetrievalRequest& request, const SyncState& state);
  /// Runs `work` on a pooled connection, and gives whether it succeeded.
  bool read(const SyncState& state, const std::function<Result<>(postgres::Tables&)>& work);

  const postgres::Location location_;
  const Path generation_file_;
  const Local local_;

  std::counting_semaphore<kConnections> free_connections_{kConnections};
  Mutex mutex_;
  /// Idle connections, and the mirror's session in which they were opened.
  std::vector<postgres::Tables> idle_ GUARDED_BY(mutex_);
  uint64_t session_ GUARDED_BY(mutex_) = 0;
  /// Caches `key_of` for each partition.
  std::vector<Hash> partition_keys_ GUARDED_BY(mutex_);

  postgres::Mirror mirror_;
};

}  // namespace memoor::search
