#include "search/rank/first_stage.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace memoor::search {
namespace {

constexpr size_t kMaxCachedFilters = 16;
/// The cache holds at most this many times the corpus's number of passages, at 25 bytes a passage.
constexpr size_t kMaxCachedCorpora = 2;
/// Reading order jumps about in memory, so each passage is prefetched this many steps ahead.
constexpr size_t kPrefetchDistance = 16;

/// Wraps a function in a direct-mapped cache of its results.
template <class Function>
auto memoize(Function function) {
  constexpr size_t kSlots = 4'093;
  return [function, slots = std::vector<std::pair<int64_t, float>>(kSlots, {INT64_MIN, 0})](int64_t key) mutable {
    auto& slot = slots[static_cast<uint64_t>(key) % kSlots];
    if (slot.first != key) slot = {key, function(key)};
    return slot.second;
  };
}

/// Adds the ordinals of roughly the `count` best scores. The threshold comes from a sample, so no full sort is needed.
void add_approximate_top(std::span<const float> scores, size_t count, std::vector<uint32_t>& ordinals) {
  constexpr size_t kStride = 13;
  std::vector<float> sample;
  for (size_t at = 0; at < scores.size(); at += kStride) sample.push_back(scores[at]);
  const auto last = sample.begin() + static_cast<std::ptrdiff_t>(std::min(count / kStride, sample.size() - 1));
  std::ranges::nth_element(sample, last, std::greater());
  const float threshold = *last;
  for (uint32_t ordinal = 0; ordinal < scores.size(); ++ordinal) {
    if (scores[ordinal] > threshold) ordinals.push_back(ordinal);
  }
}

/// The score arrays are indexed by ordinal. An array stays empty if the question has no vector, or no date.
class FirstStage {
 public:
  FirstStage(const Corpus& corpus, const FilteredPassages& admitted)
      : corpus_(corpus), admitted_(admitted), statistics_(admitted.statistics), keyword_scores_(admitted.size()) {}

  /// Takes the term's postings from `fetched` if that is set, and otherwise from the local index.
  Result<> score_term(const QueryTerm& term, TextStore& texts, const std::vector<Posting>* fetched) {
    TermHits& hits = terms_.emplace_back();
    auto& found = hits.occurrences;
    const size_t limit = term.is_word ? SIZE_MAX : kMaxPartPostings;
    const auto add = [&](std::span<const Posting> postings) {
      found.reserve(std::min(found.size() + postings.size(), limit));
      for (const Posting& posting : postings) {
        const uint32_t ordinal = admitted_.ordinal_of(posting.id);
        if (ordinal == FilteredPassages::kExcluded) continue;
        if (found.size() == limit) {
          hits = {};
          return false;
        }
        const bool is_speaker = posting.is_first_term && (admitted_.traits[ordinal] & starts_with_speaker) != 0;
        found.push_back({ordinal, static_cast<uint16_t>(posting.count), is_speaker});
        hits.speaker_turns += is_speaker ? 1 : 0;
      }
      return true;
    };
    if (fetched != nullptr) {
      add(*fetched);
    } else {
      TRY(texts.each_posting(term.text, admitted_.last_id(), add));
    }
    hits.document_frequency = found.size();
    const float idf = term.weight * std::log(static_cast<float>(admitted_.size() + 1) /
                                             static_cast<float>(std::max(found.size(), 1UZ)));
    if (term.is_word) total_idf_ += idf;
    for (const Occurrence& occurrence : found) keyword_scores_[occurrence.index] += idf;
    return {};
  }

  void score_cosines(const std::vector<float>& query_vector) {
    query_vector_ = query_vector;
    cosines_.resize(admitted_.size(), kNoCosine);
    const size_t embedded = admitted_.size() - admitted_.without_vector.size();
    is_estimated_ = embedded > kMaxExactCosines;
    const size_t stride = is_estimated_ ? embedded / kCosineSample : 1;
    if (is_estimated_) {
      corpus_.vectors.estimate_cosines(query_vector, admitted_.ordinals_by_slot, cosines_);
      std::vector<uint32_t> sample;
      for (size_t at = 0; at < admitted_.size(); at += stride) sample.push_back(static_cast<uint32_t>(at));
      rescore(std::move(sample));
    } else {
      corpus_.vectors.cosines(query_vector, admitted_.ordinals_by_slot, cosines_);
    }
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (size_t at = 0; at < cosines_.size(); at += stride) {
      const float cosine = cosines_[at];
      if (cosine == kNoCosine) continue;
      ++count;
      sum += cosine;
      squares += cosine * cosine;
    }
    const double scale = static_cast<double>(embedded) / std::max(count, 1.0);
    statistics_.cosine_count = scale * count;
    statistics_.cosine_sum = scale * sum;
    statistics_.cosine_squares = scale * squares;
  }

  void score_dates(std::span<const Period> periods) {
    constexpr int kDayBits = 16;
    const auto day_of = [](int64_t days) { return Day(std::chrono::days(days)); };
    auto of_day = memoize([&](int64_t day) { return day_match(periods, day_of(day)); });
    auto of_mention = memoize([&](int64_t key) {
      return mention_match(periods, {day_of(key >> kDayBits), day_of((key >> kDayBits) + (key & UINT16_MAX) - 1)});
    });
    date_matches_.resize(admitted_.size());
    std::ranges::transform(admitted_.days, date_matches_.begin(), std::ref(of_day));
    for (const auto& [ordinal, first, days] : admitted_.mentions) {
      date_matches_[ordinal] = std::max(date_matches_[ordinal], of_mention((int64_t{first} << kDayBits) | days));
    }
    statistics_.date_match_sum = std::reduce(date_matches_.begin(), date_matches_.end());
  }

  Retrieved finish(const RetrievalRequest& request, std::span<const PassageId> remote_nearest) {
    std::vector<uint32_t> ordinals;
    if (admitted_.size() <= kMaxRankedInFull) {
      ordinals.append_range(std::views::iota(0U, static_cast<uint32_t>(admitted_.size())));
    } else {
      ordinals = choose(request.lowered_scopes, request.min_candidates);
      choose_by_role(request.question.kinds, ordinals);
      for (const PassageId id : remote_nearest) ordinals.push_back(admitted_.ordinal_of(id));
      std::erase(ordinals, FilteredPassages::kExcluded);
      ordinals = with_context(std::move(ordinals));
      reindex_occurrences(ordinals);
      if (is_estimated_) rescore(ordinals);
    }
    std::vector<std::optional<float>> cosines(ordinals.size());
    for (size_t index = 0; index < ordinals.size() && !cosines_.empty(); ++index) {
      if (cosines_[ordinals[index]] != kNoCosine) cosines[index] = cosines_[ordinals[index]];
    }
    return {CandidateList(corpus_.passages, admitted_.positions, ordinals), std::move(statistics_), std::move(terms_),
            std::move(query_vector_), std::move(cosines)};
  }

 private:
  static constexpr float kNoCosine = -2;

  const PassageInfo& passage(size_t ordinal) const { return corpus_.passages[admitted_.positions[ordinal]]; }

  /// Replaces the estimated cosines of these passages with exact ones.
  void rescore(std::vector<uint32_t> ordinals) {
    std::erase_if(ordinals, [this](uint32_t ordinal) { return cosines_[ordinal] == kNoCosine; });
    std::vector<uint32_t> slots(ordinals.size());
    std::ranges::transform(ordinals, slots.begin(), [this](uint32_t ordinal) { return passage(ordinal).slot; });
    const std::vector<float> exact = corpus_.vectors.cosines(query_vector_, slots);
    for (size_t at = 0; at < exact.size(); ++at) cosines_[ordinals[at]] = exact[at];
  }

  std::vector<uint32_t> choose(const std::set<std::string>& lowered_scopes, size_t at_least) {
    std::vector<uint32_t> chosen;
    const float best_keywords = keep_best(keyword_scores_, 0, std::max(kKeptByKeywords, at_least), chosen);
    if (is_estimated_) {
      std::vector<uint32_t> likely;
      add_approximate_top(cosines_, kRescoredByCosine, likely);
      const auto by_cosine = std::ssize(likely);
      add_approximate_top(total_points(best_keywords, lowered_scopes), kRescoredOverall, likely);
      std::ranges::inplace_merge(likely, likely.begin() + by_cosine);
      likely.erase(std::ranges::unique(likely).begin(), likely.end());
      rescore(std::move(likely));
    }
    keep_best(cosines_, kNoCosine, kKeptByCosine, chosen);
    keep_best(total_points(best_keywords, lowered_scopes), -INFINITY, kKeptOverall, chosen);
    return chosen;
  }

  /// Nothing in `who am I?` or `where did we leave off?` resembles its answer.
  void choose_by_role(const MessageKinds& kinds, std::vector<uint32_t>& chosen) const {
    if (kinds[MessageKind::self] + kinds[MessageKind::resume] < 0.5F) return;
    std::vector<float> scores(admitted_.size());
    for (size_t ordinal = 0; ordinal < scores.size(); ++ordinal) {
      scores[ordinal] = asked_role(kinds, passage(ordinal).reading.roles);
    }
    keep_best(scores, 0, kKeptByKeywords, chosen);
    keep_best(admitted_.static_scores, -INFINITY, kKeptByKeywords, chosen);
  }

  /// A cheap approximation of the points that `Fusion` would give.
  std::vector<float> total_points(float best_keywords, const std::set<std::string>& lowered_scopes) const {
    std::vector<float> points = admitted_.static_scores;
    const float full_match = std::max(best_keywords, total_idf_ / kKeywordTrustGain);
    if (best_keywords > 0) add_scaled(points, keyword_scores_, kFirstStageKeywords / full_match);
    if (!date_matches_.empty()) add_scaled(points, date_matches_, kFirstStageDate + statistics_.date_idf());
    if (statistics_.cosine_count > 0) {
      const double mean = statistics_.cosine_sum / statistics_.cosine_count;
      const double deviation =
          std::sqrt(std::max(statistics_.cosine_squares / statistics_.cosine_count - mean * mean, 1e-4));
      const auto unit = static_cast<float>(kFirstStageCosine / deviation);
      add_scaled(points, cosines_, unit);
      // A passage with no vector gets the mean cosine, plus points for its keywords.
      for (const uint32_t ordinal : admitted_.without_vector) {
        points[ordinal] += unit * (static_cast<float>(mean) - kNoCosine) +
                           kCoverageAsCosine * kFirstStageCosine * keyword_scores_[ordinal] /
                               std::max({total_idf_, best_keywords, 1e-6F});
      }
    }
    if (!lowered_scopes.empty()) {
      const std::vector<float> penalties = scope_penalties(corpus_.passages.partitions(), lowered_scopes);
      for (size_t at = 0; at < points.size(); ++at) points[at] -= penalties[admitted_.partitions[at]];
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
    // The scan runs backwards, so that the later passages of a conversation win ties.
    const auto passes = [&floor](float score) { return score > floor; };
    for (auto at = scores.rbegin(); (at = std::find_if(at, scores.rend(), passes)) != scores.rend(); ++at) {
      const auto ordinal = static_cast<uint32_t>(scores.rend() - at - 1);
      if (!best.empty() && passage(best.back().second).identity.key == passage(ordinal).identity.key) {
        best.back() = std::max(best.back(), {scores[ordinal], ordinal});
        continue;
      }
      if (best.size() == 2 * limit) prune();
      best.emplace_back(scores[ordinal], ordinal);
    }
    prune();
    chosen.append_range(best | std::views::values);
    return best.empty() ? floor : std::ranges::max(best).first;
  }

  /// Adds the adjacent passages of the same conversation. The result is sorted and has no repeats.
  std::vector<uint32_t> with_context(std::vector<uint32_t> chosen) const {
    const auto is_joined = [this](uint32_t at) { return continues(corpus_.passages, admitted_.positions, at); };
    std::ranges::sort(chosen);
    std::vector<uint32_t> ordinals;
    for (const uint32_t ordinal : chosen) {
      uint32_t first = ordinal;
      uint32_t last = ordinal;
      while (ordinal - first < kContextRadius && is_joined(first)) --first;
      while (last - ordinal < kContextRadius && is_joined(last + 1)) ++last;
      if (!ordinals.empty()) first = std::max(first, ordinals.back() + 1);
      for (; first <= last; ++first) ordinals.push_back(first);
    }
    return ordinals;
  }

  /// Drops the occurrences outside these passages, and changes the others from ordinals to candidate indexes.
  void reindex_occurrences(std::span<const uint32_t> ordinals) {
    std::vector<bool> is_kept(admitted_.size());
    for (const uint32_t ordinal : ordinals) is_kept[ordinal] = true;
    for (TermHits& hits : terms_) {
      std::erase_if(hits.occurrences, [&](const Occurrence& occurrence) { return !is_kept[occurrence.index]; });
      for (Occurrence& occurrence : hits.occurrences) {
        occurrence.index =
            static_cast<uint32_t>(std::ranges::lower_bound(ordinals, occurrence.index) - ordinals.begin());
      }
    }
  }

  const Corpus& corpus_;
  const FilteredPassages& admitted_;
  CorpusStatistics statistics_;
  std::vector<TermHits> terms_;
  /// The summed IDF of the terms that each passage contains, and of all the question's words.
  std::vector<float> keyword_scores_;
  float total_idf_ = 0;
  std::vector<float> query_vector_;
  std::vector<float> cosines_;
  bool is_estimated_ = false;
  std::vector<float> date_matches_;
};

}  // namespace

float static_score(const PassageInfo& passage) {
  const bool is_unconfirmed = passage.status == Status::proposed || passage.status == Status::unverified;
  return kImportanceRange * (passage.importance - 0.5F) - (is_unconfirmed ? kUnconfirmedPenalty : 0);
}

float asked_role(const MessageKinds& kinds, const Roles& roles) {
  return kinds[MessageKind::self] * roles[TextRole::who] + kinds[MessageKind::resume] * roles[TextRole::state];
}

FilteredPassages::FilteredPassages(const Corpus& corpus, const Filter& filter)
    : positions(corpus.passages.admitted(filter)),
      partitions(size()),
      traits(size()),
      days(size()),
      static_scores(size()),
      statistics{.passages = size(), .sample_sum = std::vector<float>(corpus.vectors.dimensions())},
      used_partitions(corpus.passages.partitions().size()) {
  if (positions.empty()) return;
  const std::span<const PassageInfo> all = corpus.passages.all();
  const auto [first, last] = std::ranges::minmax(positions);
  first_id = all[first].id;
  ordinals_by_id.resize(all[last].id - first_id + 1, kExcluded);
  ordinals_by_slot.resize(corpus.vectors.slots(), kExcluded);
  size_t length = 1;
  // The passages of one source are adjacent.
  uint32_t source_start = 0;
  float source_reference = 0;
  for (uint32_t ordinal = 0; ordinal < size(); ++ordinal) {
    const PassageInfo& ahead = all[positions[std::min(ordinal + kPrefetchDistance, size() - 1)]];
    __builtin_prefetch(&ahead.starts);
    __builtin_prefetch(&ahead.traits);
    const PassageInfo& passage = all[positions[ordinal]];
    partitions[ordinal] = passage.partition;
    traits[ordinal] = passage.traits;
    days[ordinal] = static_cast<int32_t>(passage.day().time_since_epoch().count());
    static_scores[ordinal] = static_score(passage) + kFirstStageRecency * static_cast<float>(days[ordinal]);
    if (passage.mention_days > 0) mentions.push_back({ordinal, passage.mention_first_day, passage.mention_days});
    (passage.slot == kNoVector ? without_vector.emplace_back() : ordinals_by_slot[passage.slot]) = ordinal;
    const Roles& roles = passage.reading.roles;
    if (passage.has(whole_document) && roles[TextRole::other] + roles[TextRole::reference] < 0.9F) {
      with_a_role.push_back({ordinal});
    }
    source_reference += roles[TextRole::reference];
    if (ordinal + 1 == size() || all[positions[ordinal + 1]].source != passage.source) {
      const float mean = std::exchange(source_reference, 0) / static_cast<float>(ordinal + 1 - source_start);
      for (auto one = with_a_role.rbegin(); one != with_a_role.rend() && one->ordinal >= source_start; ++one) {
        one->source_is_reference = mean;
      }
      source_start = ordinal + 1;
    }
    has_unlinked |= corpus.awaits_links(passage);
    ordinals_by_id[passage.id - first_id] = ordinal;
    used_partitions[passage.partition] = true;
    length += passage.length;
    first_expiry = std::min(first_expiry, passage.ends);
  }
  statistics.mean_length = static_cast<float>(length) / static_cast<float>(size());
  for (size_t ordinal = 0; ordinal < size(); ordinal += size() / kMeanVectorSample + 1) {
    const uint32_t slot = all[sample.emplace_back(positions[ordinal])].slot;
    if (slot == kNoVector) continue;
    add_scaled(statistics.sample_sum, dequantize(corpus.vectors.at(slot)), 1);
    ++statistics.sample_vectors;
  }
}

std::shared_ptr<const FilteredPassages> FilterCache::get(const Corpus& corpus, const Filter& filter) {
  std::vector<uint8_t> admitted_partitions = corpus.passages.admitted_partitions(filter);
  const Lock lock(mutex_);
  if (std::exchange(corpus_version_, corpus.version) != corpus.version) cache_.clear();
  const auto found = std::ranges::find_if(cache_, [&](const CachedFilter& cached) {
    const bool depends_on_now = !filter.as_of && !filter.history;
    return cached.admitted_partitions == admitted_partitions && cached.filter.as_of == filter.as_of &&
           cached.filter.history == filter.history && cached.filter.keys == filter.keys &&
           (!depends_on_now || (cached.filter.now <= filter.now && filter.now < cached.passages->first_expiry));
  });
  if (found != cache_.end()) {
    std::rotate(cache_.begin(), found, found + 1);
    return cache_.front().passages;
  }
  cache_.insert(cache_.begin(),
                {std::move(admitted_partitions), filter, std::make_shared<const FilteredPassages>(corpus, filter)});
  const size_t corpus_size = corpus.passages.all().size();
  size_t count = 0;
  for (size_t passages = 0; count < std::min(cache_.size(), kMaxCachedFilters); ++count) {
    // Even a few passages come with lookup tables that span the whole corpus.
    passages += std::max(cache_[count].passages->size(), corpus_size / 4);
    if (passages > kMaxCachedCorpora * corpus_size) break;
  }
  cache_.resize(count);
  return cache_.front().passages;
}

Result<Retrieved> retrieve(const Corpus& corpus, const FilteredPassages& admitted, TextStore& texts,
                           const RetrievalRequest& request, const RemoteMatches& remote) {
  const Question& question = request.question;
  FirstStage stage(corpus, admitted);
  for (size_t at = 0; at < question.terms.size(); ++at) {
    TRY(stage.score_term(question.terms[at], texts, remote.postings ? &(*remote.postings)[at] : nullptr));
  }
  // The model may have changed since the question was embedded.
  if (request.vector && request.vector->model == corpus.calibration.key) stage.score_cosines(request.vector->vector);
  if (!question.periods.empty()) stage.score_dates(question.periods);
  return stage.finish(request, remote.nearest);
}

std::vector<float> scope_penalties(std::span<const Partition> partitions, const std::set<std::string>& lowered_scopes) {
  const auto penalty = [&](const Partition& one) {
    return lowered_scopes.contains(one.scope) ? kLoweredScopePenalty : 0;
  };
  return {std::from_range, partitions | std::views::transform(penalty)};
}

}  // namespace memoor::search
