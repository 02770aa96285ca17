#pragma once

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

}  // namespace memoor::search
