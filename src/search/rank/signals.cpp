#include "search/rank/signals.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "support/text.hpp"

namespace memoor::search {
namespace {

/// A question can be a whole pasted page. These bound the work that it causes.
constexpr size_t kMaxQuestionTerms = 160;
constexpr size_t kMaxPeriods = 4;

/// Whether a question has no words except general ones, such as `happened` or `discuss`.
bool has_no_subject(std::string text) {
  static const RE2 kGeneral(R"(\b(happen|say|said|talk|discuss|decid|not|sav|plan+|work)(e|ed|ing)?\b|)"
                            "[做干说聊事]|发生|讨论|决定|记录|安排");
  RE2::GlobalReplace(&text, kGeneral, " ");
  return std::ranges::none_of(query_terms(text), &QueryTerm::is_word);
}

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

Question parse_question(std::string_view text, Day today) {
  static const RE2 kWhen(R"(^when\b|how long|(what|which) (day|date|month|year)|什么时候|哪一?天|何时|几月|多久)");
  static const RE2 kWhat(R"(\b(what|anything)\b|什么|啥|哪些)");
  const std::string plain = normalize(text);
  Dates dates = find_dates(plain, today);
  Question question{.terms = query_terms(dates.rest, text), .periods = std::move(dates.periods)};
  question.asks_when = RE2::PartialMatch(plain, kWhen);
  question.is_chinese = is_mostly_chinese(plain);
  question.tokens = estimate_tokens(text);
  question.today = today;
  if (!question.periods.empty()) {
    question.periods.resize(std::min(question.periods.size(), kMaxPeriods));
    const bool has_only_dates = index_terms(dates.rest).empty();
    question.is_date_only = has_only_dates || (has_no_subject(dates.rest) && RE2::PartialMatch(plain, kWhat));
    for (QueryTerm& term : query_terms(plain)) {
      if (std::ranges::contains(question.terms, term.text, &QueryTerm::text)) continue;
      question.terms.push_back(has_only_dates ? std::move(term)
                                              : QueryTerm{std::move(term.text), kDateTermWeight, false});
    }
  }
  question.terms = limit_terms(std::move(question.terms), kMaxQuestionTerms);
  return question;
}

std::vector<QueryTerm> limit_terms(std::vector<QueryTerm> terms, size_t limit) {
  std::ranges::stable_partition(terms, &QueryTerm::is_word);
  terms.resize(std::min(terms.size(), limit));
  return terms;
}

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
      matches[occurrence.index].matches_speaker |=
          is_first_speaker && occurrence.is_speaker && candidates.is_turn(occurrence.index);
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

float Signals::radius(size_t index) const {
  return std::sqrt(std::max(1 - 2 * vectors.centre_dot(candidates[index].slot) + centre_squared, 1e-2F));
}

std::vector<float> Signals::centre_cosines() const {
  const float query_dot = query_vector.empty() ? 0 : dot(query_vector, calibration.centre);
  const float query_radius = std::sqrt(std::max(1 - 2 * query_dot + centre_squared, 1e-2F));
  std::vector<float> centred(candidates.size());
  for (size_t index = 0; index < candidates.size(); ++index) {
    centred[index] = kCoverageAsCentredCosine * keywords[index].coverage;
    if (const std::optional<float> cosine = cosines[index]) {
      const float product = *cosine - vectors.centre_dot(candidates[index].slot) - query_dot + centre_squared;
      centred[index] = std::min(product / (radius(index) * query_radius), *cosine);
    }
  }
  return centred;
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
