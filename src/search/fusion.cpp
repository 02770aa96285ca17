#include "search/fusion.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>

namespace memoor::search {
namespace {

/// A small vault says little of how cosines spread or where its centre is, so this many typical passages are assumed.
constexpr float kPriorPassages = 4;
constexpr float kTypicalSpread = 0.05F;
constexpr size_t kCrowd = 100;
constexpr size_t kLeaders = 10;
constexpr size_t kRivals = 5;
/// The standard deviation of cosines that are taken from the centre.
constexpr float kCentredSpread = 0.09F;

/// What the passage that many steps away lends to one's meaning. What came before says more than what follows.
constexpr std::array<std::pair<int, float>, 3> kNeighbourShares = {{{-1, 0.7F}, {-2, 0.3F}, {1, 0.4F}}};

// Points for a standard deviation of similarity.
constexpr float kSimilarity = 0.65F;
constexpr float kSimilarityInContext = 0.55F;
/// So much of `kSimilarity` moves to the centred cosine when a passage is refined.
constexpr float kCentredSimilarity = 0.42F;
constexpr float kCentredInContext = 0.38F;
/// The centred cosine takes over what keywords lose, as they do across languages.
constexpr float kCentredWithoutWords = 0.5F;

// Points for a signal that runs from 0 to 1.
constexpr float kWords = 0.9F;
constexpr float kWordsInContext = 2.9F;
constexpr float kCoverage = 1.3F;
constexpr float kSubject = 2.6F;
constexpr float kTimeliness = 3.3F;
constexpr float kNamesTime = 0.9F;
constexpr float kEndsInQuestion = -0.6F;
constexpr float kLikeTheCrowd = -4;
constexpr float kLikeItsRivals = -2.5F;
constexpr float kLikeALeader = 5;
constexpr float kNearALeader = 1.4F;

// Shares of another passage's points.
constexpr float kFromQuestion = 0.65F;
constexpr float kFromSameTime = 0.35F;

/// At length 1, or all 0.
std::vector<float> scaled_to_one(std::span<const float> vector) {
  std::vector<float> scaled(vector.size());
  if (const float squares = dot(vector, vector); squares > 1e-12F) add_scaled(scaled, vector, 1 / std::sqrt(squares));
  return scaled;
}

std::vector<float> direction(std::span<const float> from, std::vector<float> to) {
  add_scaled(to, from, -1);
  return scaled_to_one(to);
}

}  // namespace

Fusion::Fusion(const Evidence& evidence) : evidence_(evidence), view_(evidence.view) {
  standardize_cosines();
  add_up();
  if (!evidence.meaning.empty()) find_centre();
  find_leaders();
}

void Fusion::standardize_cosines() {
  const double count = evidence_.census.cosines;
  const double sum = evidence_.census.cosine_sum;
  const double squares = evidence_.census.cosine_squares;
  const double mean = sum / std::max(count, 1.0);
  const double spread =
      std::sqrt((squares - sum * mean + kPriorPassages * kTypicalSpread * kTypicalSpread) / (count + kPriorPassages));
  similarity_.resize(view_.size());
  for (size_t place = 0; place < view_.size(); ++place) {
    // Words stand in for a missing vector, so that a record is not buried for being new or private.
    const std::optional<float> cosine = evidence_.cosines[place];
    similarity_[place] =
        cosine ? static_cast<float>((*cosine - mean) / spread) : 3 * evidence_.keywords[place].coverage;
  }
}

float Fusion::similarity_in_context(size_t place) const {
  float sum = similarity_[place];
  float shares = 1;
  for (const auto& [steps, share] : kNeighbourShares) {
    if (const std::optional<size_t> other = view_.neighbour(place, steps)) {
      sum += share * similarity_[*other];
      shares += share;
    }
  }
  return sum / std::sqrt(shares);
}

void Fusion::add_up() {
  const auto& keywords = evidence_.keywords;
  trust_ = std::min(1.0F, 2 * std::ranges::max(keywords, {}, &KeywordMatch::coverage).coverage);
  const float scale = trust_ / std::max(std::ranges::max(keywords, {}, &KeywordMatch::score).score, 1e-6F);
  // A time says more when fewer passages are from then.
  const float timely = evidence_.census.timeliness + 1;
  const float time_weight = kTimeliness + std::log(static_cast<float>(evidence_.census.passages + 1) / timely);
  rough_.resize(view_.size());
  float previous = 0;
  for (size_t place = 0; place < view_.size(); ++place) {
    const Entry& entry = view_[place];
    const KeywordMatch& words = keywords[place];
    float points = kSimilarity * similarity_[place] + kSimilarityInContext * similarity_in_context(place) +
                   scale * (kWords * words.score + kWordsInContext * words.in_context) + kCoverage * words.coverage +
                   time_weight * evidence_.timeliness[place];
    if (words.by_subject) points += kSubject;
    if (evidence_.question.asks_when && entry.named_days > 0) points += kNamesTime;
    if ((entry.traits & ends_in_question) != 0) points += kEndsInQuestion;
    // A reply makes up part of what it lacks of the match of the question before it.
    const float own = std::max(similarity_[place] + 3 * scale * words.score, 0.0F);
    if (view_.is_reply(place)) points += kFromQuestion * std::max(previous - own, 0.0F);
    previous = own;
    rough_[place] = points;
  }
}

void Fusion::find_centre() {
  centre_.resize(evidence_.meaning.size());
  add_scaled(centre_, evidence_.corpus.model.centre, kPriorPassages);
  add_scaled(centre_, evidence_.census.sample_sum, 1);
  const float count = kPriorPassages + static_cast<float>(evidence_.census.sample_size);
  for (float& value : centre_) value /= count;
  asked_ = direction(centre_, evidence_.meaning);
}

void Fusion::find_leaders() {
  std::vector<size_t> best(std::min(kCrowd, view_.size()));
  const auto points = [this](size_t place) { return rough_[place]; };
  std::ranges::partial_sort_copy(std::views::iota(0UZ, view_.size()), best, std::greater(), points, points);
  crowd_.resize(centre_.size());
  float total = 0;
  for (const size_t place : best) {
    rivals_.emplace_back(place, direction_of(place));
    add_scaled(crowd_, rivals_.back().second, 1.0F / kCrowd);
    if (leaders_.size() >= kLeaders) continue;
    const float likelihood = std::exp((rough_[place] - rough_[best.front()]) / 1.5F);
    leaders_.push_back({view_[place].day(), rough_[place], likelihood, place});
    total += likelihood;
  }
  for (Leader& leader : leaders_) leader.share /= total;
  const auto same_day = std::ranges::count(best, leaders_.front().day, [this](size_t at) { return view_[at].day(); });
  time_spread_ = 1 - static_cast<float>(same_day) / static_cast<float>(best.size());
}

std::span<const float> Fusion::direction_of(size_t place) const {
  const auto [known, is_new] = directions_.try_emplace(place);
  if (is_new) {
    known->second = evidence_.cosines[place]
                        ? direction(centre_, restore(evidence_.corpus.vectors.at(view_[place].vector)))
                        : std::vector<float>(centre_.size());
  }
  return known->second;
}

float Fusion::refined(size_t place) const {
  const std::span<const float> own = direction_of(place);
  return rough_[place] + (evidence_.cosines[place] ? centred_points(place, own) : 0) + event_points(place, own);
}

/// Trades plain cosines for those taken from the centre.
float Fusion::centred_points(size_t place, std::span<const float> own) const {
  std::vector<float> context(own.begin(), own.end());
  for (const auto& [steps, share] : kNeighbourShares) {
    if (const auto other = view_.neighbour(place, steps)) add_scaled(context, direction_of(*other), share);
  }
  const float alone = dot(own, asked_) / kCentredSpread;
  const float in_context = dot(scaled_to_one(context), asked_) / kCentredSpread;
  return kCentredSimilarity * (alone - similarity_[place]) + kCentredWithoutWords * (1 - trust_) * alone +
         kCentredInContext * (in_context - similarity_in_context(place)) + kLikeTheCrowd * dot(own, crowd_) +
         kLikeItsRivals * likeness_to_rivals(place, own);
}

/// The mean cosine with the nearest few of the crowd. A passage with many like it is close to many questions, so that
/// says less of it.
float Fusion::likeness_to_rivals(size_t place, std::span<const float> own) const {
  std::array<float, kRivals> nearest{};
  float* least = nearest.data();
  for (const auto& [other, theirs] : rivals_) {
    if (const float cosine = dot(own, theirs); cosine > *least && other != place) {
      *least = cosine;
      least = &*std::ranges::min_element(nearest);
    }
  }
  return std::reduce(nearest.begin(), nearest.end()) / kRivals;
}

/// Records of one event lie close in time and resemble each other, though only some use the question's words.
float Fusion::event_points(size_t place, std::span<const float> own) const {
  float support = 0;
  float same_time = rough_[place];
  for (const Leader& leader : leaders_) {
    const auto days = static_cast<float>(std::abs((view_[place].day() - leader.day).count()));
    // Capped, so that a leader and its copies do not lift each other out of reach.
    const float alike = leader.place == place ? 0.5F : std::clamp(dot(own, direction_of(leader.place)), 0.0F, 0.6F);
    support += leader.share * (kLikeALeader * alike + kNearALeader) * std::exp(-days / 8);
    same_time = std::max(same_time, leader.points * std::exp(-days / 10));
  }
  return time_spread_ * support + kFromSameTime * same_time;
}

}  // namespace memoor::search
