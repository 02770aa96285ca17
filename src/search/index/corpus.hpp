#pragma once

#include "search/index/calibration.hpp"
#include "support/mutex.hpp"

namespace memoor::search {

/// All the data that searches read from memory.
struct Corpus {
  /// Whether the passage is mirrored to PostgreSQL.
  bool is_remote(const PassageInfo& passage) const { return passages.privacy_of(passage) <= remote_ceiling; }

  /// The best that the passage's roles and links can be worked out from at present.
  Evidence evidence_for(const PassageInfo& passage) const {
    if (!passage.is_embedded) return Evidence::words;
    return calibration.is_fitted ? Evidence::fitted_vector : Evidence::any_vector;
  }
  /// Whether they have yet to be worked out from that.
  bool awaits_links(const PassageInfo& passage) const { return passage.reading.evidence < evidence_for(passage); }

  /// With an index in PostgreSQL, the highest privacy level that is sent there.
  std::optional<Privacy> remote_ceiling;
  PassageTable passages;
  VectorTable vectors;
  /// Of the model that made `vectors`.
  Calibration calibration;
  /// Rises with every change.
  uint64_t version = 0;
};

/// The corpus behind its lock. Searches share the lock; a change holds it alone, and only briefly. The lock is not
/// recursive, so a function that is given a `Corpus` must not call `read` or `write`.
class SharedCorpus {
 public:
  auto read(const auto& work) const {
    Lock turn(turnstile_);
    const ReadLock lock(mutex_);
    turn.unlock();
    return work(corpus_);
  }
  auto write(const auto& work) {
    Lock turn(turnstile_);
    const Lock lock(mutex_);
    turn.unlock();
    ++corpus_.version;
    return work(corpus_);
  }

 private:
  /// Held while waiting for `mutex_`, so that a stream of searches cannot starve a writer.
  mutable Mutex turnstile_;
  mutable SharedMutex mutex_;
  Corpus corpus_ GUARDED_BY(mutex_);
};

}  // namespace memoor::search
