#pragma once

#include <semaphore>

#include "search/index/postgres/mirror.hpp"
#include "search/index/postgres/tables.hpp"
#include "search/rank/first_stage.hpp"

namespace memoor::search {

/// Candidates whose vectors are partly in PostgreSQL. It copies what it needs from the corpus, so that the corpus can
/// be unlocked while those vectors are fetched.
class RemoteCandidates {
 public:
  RemoteCandidates(const Corpus& corpus, const FilteredPassages& admitted, Retrieved retrieved);

  /// The passages whose vectors must be fetched, sorted.
  std::span<const PassageId> missing() const { return missing_; }
  void supply(postgres::VectorsById vectors) { vectors_.merge(vectors); }

  /// Call it once. The signals refer to this object.
  Signals signals(const Corpus& corpus, const Question& question);

 private:
  const QuantizedVector* vector_of(PassageId id) const;
  void recompute_statistics();

  Retrieved retrieved_;
  Calibration calibration_;
  VectorTable table_{calibration_.centre};
  /// An even sample of the admitted passages.
  std::vector<PassageId> sample_;
  std::vector<PassageId> missing_;
  postgres::VectorsById vectors_;
};

/// First-stage retrieval with PostgreSQL. It never holds the corpus's lock during a query, so no write waits for the
/// network. Any thread may call it. Only `adjust_health` may be called with the corpus locked.
class RemoteRetriever {
 public:
  /// The parts of the engine that it uses.
  struct Local {
    const SharedCorpus& corpus;
    TextStore& texts;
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
