#include "search/rank/signals.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace memoor::search {
namespace {

/// Adds one term's BM25 score to the candidates that contain it, and to their context. `credits` is scratch space of
/// zeros, one for each candidate: a candidate gets only the best credit for the term, from itself or a neighbour.
void add_bm25(const Retrieved& retrieved, const TermHits& hits, float weight, std::span<float> credits,
              std::span<KeywordMatch> matches) {
  const CandidateList& candidates = retrieved.candidates;
  std::vector<size_t> credited;
  for (const auto& [index, count, is_speaker] : hits.occurrences) {
    const float length =
        1 - kBm25B + kBm25B * static_cast<float>(candidates[index].length) / retrieved.statistics.mean_length;
    const auto frequency = static_cast<float>(count);
    const float score = weight * frequency / (frequency + kBm25K1 * length);
    matches[index].bm25 += score;
    for (const auto& [offset, share] : kKeywordContext) {
      const std::optional<size_t> other = candidates.neighbour(index, offset);
      if (!other) continue;
      if (credits[*other] == 0) credited.push_back(*other);
      credits[*other] = std::max(credits[*other], share * score);
    }
  }
  for (const size_t index : credited) matches[index].context_bm25 += std::exchange(credits[index], 0);
}

}  // namespace

std::vector<KeywordMatch> Signals::match_keywords() const {
  const auto idf = [this](size_t document_frequency) {
    return std::log(static_cast<float>(statistics.passages + kIdfSmoothing) /
                    static_cast<float>(std::max(document_frequency, 1UZ)));
  };
  std::vector<KeywordMatch> matches(candidates.size());
  std::vector<float> credits(candidates.size());
  float total_idf = 0;
  bool found_speaker = false;
  for (const auto& [term, hits] : std::views::zip(question.terms, terms)) {
    const float word_idf = term.is_word ? idf(hits.document_frequency) : 0;
    total_idf += word_idf;
    const bool is_first_speaker = !found_speaker && hits.speaker_turns >= kMinSpeakerTurns;
    found_speaker |= is_first_speaker;
    for (const Occurrence& occurrence : hits.occurrences) {
      matches[occurrence.index].coverage += word_idf;
      matches[occurrence.index].matches_speaker |= is_first_speaker && occurrence.is_speaker;
    }
    add_bm25(*this, hits, term.weight * idf(hits.document_frequency), credits, matches);
  }
  const float max_idf = idf(1);
  for (KeywordMatch& match : matches) {
    match.rare_words = match.coverage / max_idf;
    match.coverage = total_idf > 0 ? match.coverage / total_idf : 0;
  }
  return matches;
}

std::vector<float> Signals::match_dates() const {
  std::vector<float> matches(candidates.size());
  for (size_t index = 0; index < candidates.size() && !question.periods.empty(); ++index) {
    const PassageInfo& passage = candidates[index];
    matches[index] = std::max(day_match(question.periods, passage.day()),
                              passage.mention_days > 0 ? mention_match(question.periods, passage.mention()) : 0);
  }
  return matches;
}

float day_match(std::span<const Period> periods, Day day) {
  int gap = INT32_MAX;
  for (const Period& period : periods) gap = std::min(gap, period.around(day).gap({day, day}));
  return gap == 0 ? 1 : kDateJustOutside / (1 + static_cast<float>(gap) / kDateHalvingDays);
}

float mention_match(std::span<const Period> periods, const Period& mention) {
  float best = 0;
  for (const Period& period : periods) {
    if (period.around(mention.first).gap(mention) > 0) continue;
    best = std::max(best, std::min(1.0F, static_cast<float>(period.days()) / static_cast<float>(mention.days())));
  }
  return kDateMentioned * std::sqrt(best);
}

}  // namespace memoor::search
