#include "search/rank/fusion.hpp"

#include <algorithm>
#include <ranges>

#include "search/rank/first_stage.hpp"

namespace memoor::search {

std::vector<float> unit_vector(std::span<const float> vector) {
  std::vector<float> scaled(vector.size());
  if (const float squares = dot(vector, vector); squares > 1e-12F) add_scaled(scaled, vector, 1 / std::sqrt(squares));
  return scaled;
}

std::vector<float> direction(std::span<const float> from, std::vector<float> to) {
  add_scaled(to, from, -1);
  return unit_vector(to);
}

std::vector<float> associations_of(const Signals& signals, const Models& models) {
  const CandidateList& candidates = signals.candidates;
  std::vector<float> associations(candidates.size());
  if (!signals.calibration.is_fitted || signals.query_vector.empty()) return associations;
  const std::vector<float>& centre = signals.calibration.centre;
  const std::vector<float> moved = models.associate(direction(centre, signals.query_vector));
  const std::vector<float> unit = unit_vector(moved);
  const float length = dot(moved, unit);
  const float centre_dot = dot(unit, centre);
  std::vector<uint32_t> slots;
  for (size_t index = 0; index < candidates.size(); ++index) {
    if (signals.cosines[index]) slots.push_back(candidates[index].slot);
  }
  const std::vector<float> cosines = signals.vectors.cosines(unit, slots);
  for (size_t index = 0, next = 0; index < candidates.size(); ++index) {
    associations[index] = signals.cosines[index] ? length * (cosines[next++] - centre_dot) / signals.radius(index)
                                                 : signals.centred_cosines[index];
  }
  return associations;
}

Fusion::Fusion(const Signals& signals, const Models& models)
    : signals_(signals), candidates_(signals.candidates), associations_(associations_of(signals, models)) {
  standardize_cosines();
  const float best_coverage = std::ranges::max(signals.keywords, {}, &KeywordMatch::coverage).coverage;
  const float best_bm25 = std::ranges::max(signals.keywords, {}, &KeywordMatch::bm25).bm25;
  bm25_scale_ = std::min(1.0F, kKeywordTrustGain * best_coverage) / std::max(best_bm25, 1e-6F);
  date_weight_ = kDatePoints + signals.statistics.date_idf();
  for (size_t index = 0; index < candidates_.size(); ++index) points_.push_back(add_up(index));
}

void Fusion::standardize_cosines() {
  const CorpusStatistics& statistics = signals_.statistics;
  const double mean = statistics.cosine_sum / std::max(statistics.cosine_count, 1.0);
  const double squares =
      statistics.cosine_squares - statistics.cosine_sum * mean + kPriorPassages * kPriorDeviation * kPriorDeviation;
  const double deviation = std::sqrt(squares / (statistics.cosine_count + kPriorPassages));
  for (const auto& [cosine, keywords] : std::views::zip(signals_.cosines, signals_.keywords)) {
    // Coverage replaces a missing cosine, so that a record does not rank low just for being new or private.
    z_scores_.push_back(cosine ? static_cast<float>((*cosine - mean) / deviation)
                               : kCoverageAsCosine * keywords.coverage);
  }
}

float Fusion::context_z_score(size_t index) const {
  float sum = z_scores_[index];
  float shares = 1;
  for (const auto& [offset, share] : kCosineContext) {
    if (const std::optional<size_t> other = candidates_.neighbour(index, offset)) {
      sum += share * z_scores_[*other];
      shares += share;
    }
  }
  return sum / std::sqrt(shares);
}

float Fusion::reply_gain(size_t index) const {
  const auto match = [this](size_t at) {
    return std::max(z_scores_[at] + kBm25AsCosine * bm25_scale_ * signals_.keywords[at].bm25, 0.0F);
  };
  return candidates_.is_reply(index) ? std::max(match(index - 1) - match(index), 0.0F) : 0;
}

float Fusion::recency(size_t index) const {
  const auto age = static_cast<float>((signals_.question.today - candidates_[index].day()).count());
  return std::exp(-std::max(age, 0.0F) / kRecentDays);
}

float Fusion::add_up(size_t index) const {
  const PassageInfo& passage = candidates_[index];
  const KeywordMatch& keywords = signals_.keywords[index];
  const Question& question = signals_.question;
  float points = kCosinePoints * z_scores_[index] + kContextCosinePoints * context_z_score(index);
  points += kAssociationPoints * associations_[index];
  points += bm25_scale_ * (kBm25Points * keywords.bm25 + kContextBm25Points * keywords.context_bm25);
  points += kCoveragePoints * keywords.coverage;
  points += date_weight_ * signals_.date_matches[index];
  points += kReplyShare * reply_gain(index);
  points += kAskedRolePoints * asked_role(question.kinds, passage.reading.roles);
  if (const float resume = question.kinds[MessageKind::resume]; resume > 0.5F) {
    points += kAskedRolePoints * resume * recency(index);
  }
  if (keywords.matches_speaker) points += kSpeakerPoints;
  if (question.asks_when && passage.mention_days > 0) points += kMentionsDatePoints;
  return points;
}

}  // namespace memoor::search
