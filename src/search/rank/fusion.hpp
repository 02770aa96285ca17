#pragma once

#include "search/rank/signals.hpp"

namespace memoor::search {

/// Adds the cheap signals of every candidate up into points. Only differences in points matter. The other functions
/// give the parts of that sum, for the relevance network.
class Fusion {
 public:
  /// There must be at least one candidate.
  Fusion(const Signals& signals, const Models& models);

  float points(size_t index) const { return points_[index]; }

  /// The cosine in standard deviations from the mean, alone and together with the adjacent passages'.
  float z_score(size_t index) const { return z_scores_[index]; }
  float context_z_score(size_t index) const;
  float association(size_t index) const { return associations_[index]; }
  /// Scales the best BM25 score to 1, or to less if even the best candidate contains few of the question's words.
  float bm25_scale() const { return bm25_scale_; }
  /// For a reply, how much better the passage that asked matches.
  float reply_gain(size_t index) const;
  /// 1 for a passage from today, and falling with its age.
  float recency(size_t index) const;

 private:
  void standardize_cosines();
  float add_up(size_t index) const;

  const Signals& signals_;
  const CandidateList& candidates_;
  std::vector<float> z_scores_;
  std::vector<float> associations_;
  float bm25_scale_ = 0;
  float date_weight_ = 0;
  std::vector<float> points_;
};

/// Each candidate's centred cosine with the question's association. All 0 unless the embedding model is that of the
/// fit.
std::vector<float> associations_of(const Signals& signals, const Models& models);

/// The vector at length 1, or all zeros.
std::vector<float> unit_vector(std::span<const float> vector);
/// The unit vector that points from one to the other.
std::vector<float> direction(std::span<const float> from, std::vector<float> to);

}  // namespace memoor::search
