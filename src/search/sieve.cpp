#include "search/sieve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "search/evidence.hpp"

namespace memoor::search {
namespace {

// How many documents are kept for each score.
constexpr size_t kBestOverall = 250;
constexpr size_t kBestByWords = 30;
constexpr size_t kBestByMeaning = 50;
/// Ranking draws on the passages this near to one that is kept.
constexpr size_t kReach = 2;

/// Among more vectors than this, cosines are first estimated. So many are then worked out: an even sample, to see how
/// they spread, and the best by meaning and overall.
constexpr size_t kMostCompared = 12'000;
constexpr size_t kSampled = 1'000;
constexpr size_t kComparedByMeaning = 1'500;
constexpr size_t kComparedOverall = 1'500;

// About the points of `Fusion`: for a standard deviation of the cosine, for the best keywords, and for the right time.
constexpr float kMeaning = 1.1F;
constexpr float kRoughWords = 4.5F;
constexpr float kTime = 3;

/// Remembers what a function gave for most of the keys that it has seen.
template <class Function>
auto remembering(Function function) {
  constexpr size_t kSlots = 4'093;
  return [function, slots = std::vector<std::pair<int64_t, float>>(kSlots, {INT64_MIN, 0})](int64_t key) mutable {
    auto& slot = slots[static_cast<uint64_t>(key) % kSlots];
    if (slot.first != key) slot = {key, function(key)};
    return slot.second;
  };
}

/// Adds the places of about that many of the best scores. A sample sets the bar, which spares sorting them all.
void add_about_best(std::span<const float> scores, size_t count, std::vector<uint32_t>& places) {
  constexpr size_t kStride = 13;
  auto sample = scores | std::views::stride(kStride) | std::ranges::to<std::vector>();
  const auto last = sample.begin() + static_cast<std::ptrdiff_t>(std::min(count / kStride, sample.size() - 1));
  std::ranges::nth_element(sample, last, std::greater());
  const float bar = *last;
  for (uint32_t place = 0; place < scores.size(); ++place) {
    if (scores[place] > bar) places.push_back(place);
  }
}

/// Its arrays have an item for each admitted passage, or none if the question gives nothing to go by.
class Sieve {
 public:
  Sieve(const Corpus& corpus, const Admitted& admitted)
      : corpus_(corpus),
        admitted_(admitted),
        census_{.passages = admitted.size(),
                .mean_length = admitted.mean_length,
                .sample_sum = admitted.sample_sum,
                .sample_size = admitted.sample_size},
        words_(admitted.size()) {}

  Result<> match(Postings& postings, const QueryTerm& term) {
    TermHits& hits = terms_.emplace_back();
    std::vector<Occurrence>& found = hits.occurrences;
    const size_t most = term.is_word ? SIZE_MAX : kMostWithPart;
    TRY(postings.each(term.text, admitted_.last_id(), [&](std::span<const Posting> some) {
      found.reserve(std::min(found.size() + some.size(), most));
      for (const Posting& posting : some) {
        const uint32_t number = admitted_.number_of(posting.id);
        if (number == Admitted::kHidden) continue;
        if (found.size() == most) {
          hits = {};
          return false;
        }
        const bool speaks = posting.leads && (admitted_.traits[number] & names_speaker) != 0;
        found.push_back({number, static_cast<uint16_t>(posting.count), speaks});
        hits.turns += speaks ? 1 : 0;
      }
      return true;
    }));
    hits.passages = found.size();
    const float worth = term.weight * std::log(static_cast<float>(admitted_.size() + 1) /
                                               static_cast<float>(std::max(found.size(), 1UZ)));
    if (term.is_word) all_words_ += worth;
    for (const Occurrence& occurrence : found) words_[occurrence.place] += worth;
    return {};
  }

  void compare(std::span<const float> meaning) {
    meaning_ = meaning;
    cosines_.resize(admitted_.size(), kNoCosine);
    const size_t embedded = admitted_.size() - admitted_.unembedded.size();
    is_estimated_ = embedded > kMostCompared;
    const size_t stride = is_estimated_ ? embedded / kSampled : 1;
    if (is_estimated_) {
      corpus_.vectors.estimate(meaning, admitted_.numbers_by_slot, cosines_);
      sharpen(std::views::iota(0U, static_cast<uint32_t>(admitted_.size())) | std::views::stride(stride) |
              std::ranges::to<std::vector>());
    } else {
      corpus_.vectors.project(meaning, admitted_.numbers_by_slot, cosines_);
    }
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (const float cosine : cosines_ | std::views::stride(stride)) {
      if (cosine == kNoCosine) continue;
      ++count;
      sum += cosine;
      squares += cosine * cosine;
    }
    const double times = static_cast<double>(embedded) / std::max(count, 1.0);
    census_.cosines = times * count;
    census_.cosine_sum = times * sum;
    census_.cosine_squares = times * squares;
  }

  void date(std::span<const Period> periods) {
    constexpr int kDayBits = 16;
    const auto day_of = [](int64_t number) { return Day(std::chrono::days(number)); };
    auto of_day = remembering([&](int64_t day) { return nearness(periods, day_of(day)); });
    auto of_named = remembering([&](int64_t key) {
      return agreement(periods, {day_of(key >> kDayBits), day_of((key >> kDayBits) + (key & UINT16_MAX) - 1)});
    });
    timeliness_.resize(admitted_.size());
    std::ranges::transform(admitted_.days, timeliness_.begin(), std::ref(of_day));
    for (const auto& [number, first, days] : admitted_.named) {
      timeliness_[number] = std::max(timeliness_[number], of_named((int64_t{first} << kDayBits) | days));
    }
    census_.timeliness = std::reduce(timeliness_.begin(), timeliness_.end());
  }

  Candidates finish(const std::set<std::string>& lowered_scopes, std::span<const PassageId> leads) {
    std::vector<uint32_t> numbers;
    if (admitted_.size() <= kFew) {
      numbers.append_range(std::views::iota(0U, static_cast<uint32_t>(admitted_.size())));
    } else {
      numbers = choose(lowered_scopes);
      for (const PassageId id : leads) numbers.push_back(admitted_.number_of(id));
      std::erase(numbers, Admitted::kHidden);
      numbers = with_neighbours(std::move(numbers));
      renumber(numbers);
      if (is_estimated_) sharpen(numbers);
    }
    std::vector<std::optional<float>> cosines(numbers.size());
    for (size_t place = 0; place < numbers.size() && !cosines_.empty(); ++place) {
      if (cosines_[numbers[place]] != kNoCosine) cosines[place] = cosines_[numbers[place]];
    }
    return {View(corpus_.catalog, admitted_.positions, numbers), std::move(census_), std::move(terms_),
            std::move(cosines)};
  }

 private:
  static constexpr float kNoCosine = -2;

  const Entry& entry(size_t number) const { return corpus_.catalog.entries()[admitted_.positions[number]]; }

  /// Puts the true cosines of these passages in place of the estimates.
  void sharpen(std::vector<uint32_t> numbers) {
    std::erase_if(numbers, [this](uint32_t number) { return cosines_[number] == kNoCosine; });
    std::vector<uint32_t> slots(numbers.size());
    std::ranges::transform(numbers, slots.begin(), [this](uint32_t number) { return entry(number).vector; });
    for (size_t at = 0; const float cosine : corpus_.vectors.project(meaning_, slots)) cosines_[numbers[at++]] = cosine;
  }

  std::vector<uint32_t> choose(const std::set<std::string>& lowered_scopes) {
    std::vector<uint32_t> chosen;
    const float best_words = keep_best(words_, 0, kBestByWords, chosen);
    if (is_estimated_) {
      std::vector<uint32_t> likely;
      add_about_best(cosines_, kComparedByMeaning, likely);
      const auto by_meaning = std::ssize(likely);
      add_about_best(overall(best_words, lowered_scopes), kComparedOverall, likely);
      std::ranges::inplace_merge(likely, likely.begin() + by_meaning);
      likely.erase(std::ranges::unique(likely).begin(), likely.end());
      sharpen(std::move(likely));
    }
    keep_best(cosines_, kNoCosine, kBestByMeaning, chosen);
    keep_best(overall(best_words, lowered_scopes), -INFINITY, kBestOverall, chosen);
    return chosen;
  }

  std::vector<float> overall(float best_words, const std::set<std::string>& lowered_scopes) const {
    std::vector<float> points = admitted_.standings;
    if (best_words > 0) add_scaled(points, words_, kRoughWords / std::max(best_words, all_words_ / 2));
    if (!timeliness_.empty()) {
      add_scaled(points, timeliness_,
                 kTime + std::log(static_cast<float>(points.size() + 1) / (census_.timeliness + 1)));
    }
    if (census_.cosines > 0) {
      const double mean = census_.cosine_sum / census_.cosines;
      const double spread = std::sqrt(std::max(census_.cosine_squares / census_.cosines - mean * mean, 1e-4));
      const auto unit = static_cast<float>(kMeaning / spread);
      add_scaled(points, cosines_, unit);
      // Words stand in for a missing vector.
      for (const uint32_t number : admitted_.unembedded) {
        points[number] += unit * (static_cast<float>(mean) - kNoCosine) +
                          3 * kMeaning * words_[number] / std::max({all_words_, best_words, 1e-6F});
      }
    }
    if (!lowered_scopes.empty()) {
      std::vector<float> lowering;
      for (const Shelf& shelf : corpus_.catalog.shelves())
        lowering.push_back(lowered_scopes.contains(shelf.scope) ? kLowering : 0);
      for (size_t number = 0; number < points.size(); ++number) points[number] -= lowering[admitted_.shelves[number]];
    }
    return points;
  }

  /// Adds the best passage of each of the best documents that score above `floor`, and gives the best score.
  float keep_best(std::span<const float> scores, float floor, size_t limit, std::vector<uint32_t>& chosen) const {
    std::vector<std::pair<float, uint32_t>> best;
    const auto prune = [&] {
      if (best.size() <= limit) return;
      std::ranges::nth_element(best, best.begin() + static_cast<std::ptrdiff_t>(limit - 1), std::greater());
      best.resize(limit);
      floor = best.back().first;
    };
    // From the end, so that of equals in one conversation the later stay.
    const auto passes = [&floor](float score) { return score > floor; };
    for (auto at = scores.rbegin(); (at = std::find_if(at, scores.rend(), passes)) != scores.rend(); ++at) {
      const auto number = static_cast<uint32_t>(scores.rend() - at - 1);
      if (!best.empty() && entry(best.back().second).identity.key == entry(number).identity.key) {
        best.back() = std::max(best.back(), {scores[number], number});
        continue;
      }
      if (best.size() == 2 * limit) prune();
      best.emplace_back(scores[number], number);
    }
    prune();
    chosen.append_range(best | std::views::values);
    return best.empty() ? floor : std::ranges::max(best).first;
  }

  /// In order, and each once.
  std::vector<uint32_t> with_neighbours(std::vector<uint32_t> chosen) const {
    std::ranges::sort(chosen);
    std::vector<uint32_t> numbers;
    for (const uint32_t number : chosen) {
      uint32_t first = number;
      uint32_t last = number;
      while (number - first < kReach && first > 0 && follows(entry(first - 1), entry(first))) --first;
      while (last - number < kReach && last + 1 < admitted_.size() && follows(entry(last), entry(last + 1))) ++last;
      if (!numbers.empty()) first = std::max(first, numbers.back() + 1);
      for (; first <= last; ++first) numbers.push_back(first);
    }
    return numbers;
  }

  /// Leaves the occurrences in these passages, at their places among them.
  void renumber(std::span<const uint32_t> numbers) {
    std::vector<bool> is_kept(admitted_.size());
    for (const uint32_t number : numbers) is_kept[number] = true;
    for (TermHits& hits : terms_) {
      std::erase_if(hits.occurrences, [&](const Occurrence& occurrence) { return !is_kept[occurrence.place]; });
      for (Occurrence& occurrence : hits.occurrences) {
        occurrence.place = static_cast<uint32_t>(std::ranges::lower_bound(numbers, occurrence.place) - numbers.begin());
      }
    }
  }

  const Corpus& corpus_;
  const Admitted& admitted_;
  Census census_;
  std::vector<TermHits> terms_;
  /// The summed rarity of the terms that a passage holds, and of all the question's words.
  std::vector<float> words_;
  float all_words_ = 0;
  std::span<const float> meaning_;
  std::vector<float> cosines_;
  bool is_estimated_ = false;
  std::vector<float> timeliness_;
};

}  // namespace

Result<Candidates> sift(const Corpus& corpus, Postings& postings, const Admitted& admitted, const Question& question,
                        std::span<const float> meaning, const std::set<std::string>& lowered_scopes,
                        std::span<const PassageId> leads) {
  Sieve sieve(corpus, admitted);
  for (const QueryTerm& term : question.terms) TRY(sieve.match(postings, term));
  if (!meaning.empty()) sieve.compare(meaning);
  if (!question.periods.empty()) sieve.date(question.periods);
  return sieve.finish(lowered_scopes, leads);
}

}  // namespace memoor::search
