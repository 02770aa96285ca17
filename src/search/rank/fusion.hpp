#pragma once

#include <unordered_map>

#include "search/rank/signals.hpp"

namespace memoor::search {

/// Adds a candidate's signals up into points. Only differences in points matter. weights.hpp explains each weight and
/// how to add a signal, and docs/design/performance.md shows what each signal contributes.
class Fusion {
 public:
  /// There must be at least one candidate.
  explicit Fusion(const Signals& signals);

  /// The base points, which are cheap enough to compute for every candidate.
  float base(size_t index) const { return base_[index]; }
  /// The base points with centring, hubness penalties and pseudo-relevance feedback. For the shortlist only.
  float rescored(size_t index) const;

 private:
  /// A top candidate that is used for feedback.
  struct Seed {
    size_t index = 0;
    /// The weights of all seeds add up to 1.
    float weight = 0;
  };

  void standardize_cosines();
  float context_z_score(size_t index) const;
  float base_points(size_t index) const;
  void find_mean_vector();
  void find_top_candidates();
  float centring_points(size_t index, std::span<const float> vector) const;
  float local_hubness(size_t index, std::span<const float> vector) const;
  float feedback_points(size_t index, std::span<const float> vector) const;
  /// A candidate's vector minus the mean vector, at length 1. All zeros if the candidate has no vector.
  std::span<const float> centred(size_t index) const;

  const Signals& signals_;
  const CandidateList& candidates_;
  /// Each cosine in standard deviations from the mean.
  std::vector<float> z_scores_;
  /// From 0 to 1: how much BM25 counts. It is low if even the best candidate contains few of the question's words.
  float keyword_trust_ = 0;
  /// Scales the best BM25 score to `keyword_trust_`.
  float bm25_scale_ = 0;
  float date_weight_ = 0;
  std::vector<float> base_;
  /// Of the admitted passages. It holds what they all have in common, such as a language or a writer.
  std::vector<float> mean_vector_;
  std::vector<float> centred_query_;
  /// The index and centred vector of each top candidate, and the mean of those vectors.
  std::vector<std::pair<size_t, std::span<const float>>> pool_;
  std::vector<float> pool_mean_;
  std::vector<Seed> seeds_;
  /// The share of the pool that is not from the best candidate's day. At 0, closeness in time says nothing.
  float day_diversity_ = 0;
  mutable std::unordered_map<size_t, std::vector<float>> centred_cache_;
};

}  // namespace memoor::search
