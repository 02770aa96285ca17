#include "search/rank/question.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "search/rank/weights.hpp"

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

}  // namespace

Question parse_question(std::string_view text, Day today) {
  static const RE2 kWhen(R"(^when\b|how long|(what|which) (day|date|month|year)|什么时候|哪一?天|何时|几月|多久)");
  static const RE2 kWhat(R"(\b(what|anything)\b|什么|啥|哪些)");
  const std::string plain = normalize(text);
  Dates dates = find_dates(plain, today);
  Question question{.terms = query_terms(dates.rest), .periods = std::move(dates.periods)};
  question.asks_when = RE2::PartialMatch(plain, kWhen);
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

}  // namespace memoor::search
