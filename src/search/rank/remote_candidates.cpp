#include "search/rank/remote_candidates.hpp"

#include <algorithm>

namespace memoor::search {

RemoteCandidates::RemoteCandidates(const Corpus& corpus, const FilteredPassages& admitted, Retrieved retrieved)
    : retrieved_(std::move(retrieved)), calibration_(corpus.calibration) {
  if (retrieved_.query_vector.empty()) return;
  const auto collect = [&](const PassageInfo& passage) {
    if (passage.slot != kNoVector) {
      vectors_.try_emplace(passage.id, std::from_range, corpus.vectors.at(passage.slot));
    } else if (corpus.is_remote(passage)) {
      missing_.push_back(passage.id);
    }
  };
  for (size_t index = 0; index < retrieved_.candidates.size(); ++index) collect(retrieved_.candidates[index]);
  for (const Position position : admitted.sample) {
    collect(corpus.passages[position]);
    sample_.push_back(corpus.passages[position].id);
  }
  std::ranges::sort(missing_);
}

const QuantizedVector* RemoteCandidates::vector_of(PassageId id) const {
  const auto found = vectors_.find(id);
  return found != vectors_.end() && found->second.size() == retrieved_.query_vector.size() ? &found->second : nullptr;
}

Signals RemoteCandidates::signals(const Corpus& corpus, const Question& question) {
  CandidateList& candidates = retrieved_.candidates;
  std::vector<uint32_t> targets;
  for (uint32_t index = 0; index < candidates.size(); ++index) {
    const QuantizedVector* vector = vector_of(candidates[index].id);
    candidates.set_slot(index, vector != nullptr ? table_.add(*vector) : kNoVector);
    if (vector != nullptr) targets.push_back(index);
  }
  std::vector<float> cosines(candidates.size());
  table_.cosines(retrieved_.query_vector, targets, cosines);
  retrieved_.cosines.assign(candidates.size(), std::nullopt);
  for (const uint32_t index : targets) retrieved_.cosines[index] = cosines[index];
  recompute_statistics();
  return {std::move(retrieved_), question, corpus.passages.partitions(), calibration_, table_};
}

/// The first stage saw only the local vectors. If every admitted passage is a candidate, the statistics of the cosines
/// are exact. Otherwise they are estimated from the sample.
void RemoteCandidates::recompute_statistics() {
  CorpusStatistics& statistics = retrieved_.statistics;
  statistics.cosine_count = statistics.cosine_sum = statistics.cosine_squares = 0;
  statistics.sample_sum.assign(retrieved_.query_vector.size(), 0);
  statistics.sample_vectors = 0;
  const auto count = [&](double cosine, double weight) {
    statistics.cosine_count += weight;
    statistics.cosine_sum += weight * cosine;
    statistics.cosine_squares += weight * cosine * cosine;
  };
  const bool is_exact = retrieved_.cosines.size() == statistics.passages;
  for (const std::optional<float>& cosine : retrieved_.cosines) {
    if (is_exact && cosine) count(*cosine, 1);
  }
  for (const PassageId id : sample_) {
    const QuantizedVector* codes = vector_of(id);
    if (codes == nullptr) continue;
    const std::vector<float> vector = dequantize(*codes);
    add_scaled(statistics.sample_sum, vector, 1);
    ++statistics.sample_vectors;
    const double weight = static_cast<double>(statistics.passages) / static_cast<double>(sample_.size());
    if (!is_exact) count(dot(vector, retrieved_.query_vector), weight);
  }
}

}  // namespace memoor::search
