#include "search/rank/fusion.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace memoor::search {
namespace {

/// The vector at length 1, or all zeros.
std::vector<float> unit_vector(std::span<const float> vector) {
  std::vector<float> scaled(vector.size());
  if (const float squares = dot(vector, vector); squares > 1e-12F) add_scaled(scaled, vector, 1 / std::sqrt(squares));
  return scaled;
}

std::vector<float> direction(std::span<const float> from, std::vector<float> to) {
  add_scaled(to, from, -1);
  return unit_vector(to);
}

}  // namespace

Fusion::Fusion(const Signals& signals) : signals_(signals), candidates_(signals.candidates) {
  standardize_cosines();
  const float best_coverage = std::ranges::max(signals.keywords, {}, &KeywordMatch::coverage).coverage;
  keyword_trust_ = std::min(1.0F, kKeywordTrustGain * best_coverage);
  bm25_scale_ = keyword_trust_ / std::max(std::ranges::max(signals.keywords, {}, &KeywordMatch::bm25).bm25, 1e-6F);
  date_weight_ = kDatePoints + signals.statistics.date_idf();
  for (size_t index = 0; index < candidates_.size(); ++index) base_.push_back(base_points(index));
  if (!signals.query_vector.empty()) find_mean_vector();
  find_top_candidates();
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

/// Each signal that depends on the question is one line here. The others are in `static_score`.
float Fusion::base_points(size_t index) const {
  const PassageInfo& passage = candidates_[index];
  const KeywordMatch& keywords = signals_.keywords[index];
  float points = kCosinePoints * z_scores_[index] + kContextCosinePoints * context_z_score(index);
  points += bm25_scale_ * (kBm25Points * keywords.bm25 + kContextBm25Points * keywords.context_bm25);
  points += kCoveragePoints * keywords.coverage;
  points += date_weight_ * signals_.date_matches[index];
  if (keywords.matches_speaker) points += kSpeakerPoints;
  if (signals_.question.asks_when && passage.mention_days > 0) points += kMentionsDatePoints;
  if ((passage.traits & ends_in_question) != 0) points -= kQuestionPenalty;
  // A reply often repeats little of the passage that asked. If that passage matches better, the reply gains.
  const auto match = [this](size_t at) {
    return std::max(z_scores_[at] + kBm25AsCosine * bm25_scale_ * signals_.keywords[at].bm25, 0.0F);
  };
  if (candidates_.is_reply(index)) points += kReplyShare * std::max(match(index - 1) - match(index), 0.0F);
  return points;
}

void Fusion::find_mean_vector() {
  mean_vector_.resize(signals_.query_vector.size());
  add_scaled(mean_vector_, signals_.calibration.centre, kPriorPassages);
  add_scaled(mean_vector_, signals_.statistics.sample_sum, 1);
  const float count = kPriorPassages + static_cast<float>(signals_.statistics.sample_vectors);
  for (float& value : mean_vector_) value /= count;
  centred_query_ = direction(mean_vector_, signals_.query_vector);
}

void Fusion::find_top_candidates() {
  std::vector<size_t> best(std::min(kHubnessPool, candidates_.size()));
  const auto points = [this](size_t index) { return base_[index]; };
  std::ranges::partial_sort_copy(std::views::iota(0UZ, candidates_.size()), best, std::greater(), points, points);
  pool_mean_.resize(mean_vector_.size());
  float total = 0;
  for (const size_t index : best) {
    pool_.emplace_back(index, centred(index));
    add_scaled(pool_mean_, pool_.back().second, 1.0F / kHubnessPool);
    if (seeds_.size() >= kFeedbackSeeds) continue;
    seeds_.push_back({index, std::exp((base_[index] - base_[best.front()]) / kSeedTemperature)});
    total += seeds_.back().weight;
  }
  for (Seed& seed : seeds_) seed.weight /= total;
  const auto day = [this](size_t index) { return candidates_[index].day(); };
  const auto same_day = std::ranges::count(best, day(best.front()), day);
  day_diversity_ = 1 - static_cast<float>(same_day) / static_cast<float>(best.size());
}

std::span<const float> Fusion::centred(size_t index) const {
  const auto [cached, is_new] = centred_cache_.try_emplace(index);
  if (is_new) {
    cached->second = signals_.cosines[index]
                         ? direction(mean_vector_, dequantize(signals_.vectors.at(candidates_[index].slot)))
                         : std::vector<float>(mean_vector_.size());
  }
  return cached->second;
}

float Fusion::rescored(size_t index) const {
  const std::span<const float> vector = centred(index);
  return base_[index] + (signals_.cosines[index] ? centring_points(index, vector) : 0) + feedback_points(index, vector);
}

/// Replaces part of the plain cosine's points with the centred cosine's, and subtracts the hubness penalties.
float Fusion::centring_points(size_t index, std::span<const float> vector) const {
  std::vector<float> context(vector.begin(), vector.end());
  for (const auto& [offset, share] : kCosineContext) {
    if (const auto other = candidates_.neighbour(index, offset)) add_scaled(context, centred(*other), share);
  }
  const float alone = dot(vector, centred_query_) / kCentredDeviation;
  const float in_context = dot(unit_vector(context), centred_query_) / kCentredDeviation;
  return kCentredPoints * (alone - z_scores_[index]) + kCentredWithoutKeywords * (1 - keyword_trust_) * alone +
         kContextCentredPoints * (in_context - context_z_score(index)) - kHubnessPenalty * dot(vector, pool_mean_) -
         kLocalHubnessPenalty * local_hubness(index, vector);
}

/// A candidate's mean cosine with its nearest neighbours in the pool.
float Fusion::local_hubness(size_t index, std::span<const float> vector) const {
  std::array<float, kHubnessNeighbours> nearest{};
  float* lowest = nearest.data();
  for (const auto& [other, other_vector] : pool_) {
    if (const float cosine = dot(vector, other_vector); cosine > *lowest && other != index) {
      *lowest = cosine;
      lowest = &*std::ranges::min_element(nearest);
    }
  }
  return std::reduce(nearest.begin(), nearest.end()) / kHubnessNeighbours;
}

/// The records of one event are close in time and similar to each other, though only some use the question's words.
float Fusion::feedback_points(size_t index, std::span<const float> vector) const {
  float feedback = 0;
  float best_nearby = base_[index];
  for (const Seed& seed : seeds_) {
    const auto days = static_cast<float>(std::abs((candidates_[index].day() - candidates_[seed.index].day()).count()));
    const float cosine =
        seed.index == index ? kSeedSelfCosine : std::clamp(dot(vector, centred(seed.index)), 0.0F, kMaxSeedCosine);
    feedback += seed.weight * (kSeedCosinePoints * cosine + kSeedDayPoints) * std::exp(-days / kFeedbackDecayDays);
    best_nearby = std::max(best_nearby, base_[seed.index] * std::exp(-days / kSeedPointsDecayDays));
  }
  return day_diversity_ * feedback + kSeedPointsShare * best_nearby;
}

}  // namespace memoor::search
