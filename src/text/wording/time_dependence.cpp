#include <re2/re2.h>

#include <ranges>

#include "support/text.hpp"
#include "text/wording.hpp"
#include "text/wording/term.hpp"

namespace memoor {
namespace {

constexpr size_t kLongestTimeDependent = 500;

/// Whether the main verb is in the English past tense. False for `I like fried rice` and `Rent is paid monthly`.
bool has_past_main_verb(wording::Phrase terms) {
  using wording::TermType;
  constexpr size_t kWindow = 4;
  for (const wording::Term& term : terms | std::views::take(kWindow)) {
    if (term.connector == wording::Connector::be || term.key == "like" || term.key == "use") break;
    if (term.form == wording::WordForm::past || term.key == "was" || term.key == "did" || term.key == "had")
      return true;
    if (term.type == TermType::preposition || term.type == TermType::negation || term.type == TermType::qualifier)
      break;
  }
  return false;
}

/// Whether the text has a weekday or an hour that does not repeat: `Dentist on Friday`, but not `Gym on Fridays` or
/// `The shop opens at nine`.
bool names_single_time(std::string_view text, wording::Phrase terms) {
  using wording::Scale, wording::Term;
  static const RE2 habit(
      R"((?i)\b(?:every|each|daily|weekly|usually|always|never|\w+days)\b|每|通常|一般|总是|平时|习惯|固定|从不)");
  if (RE2::PartialMatch(text, habit)) return false;
  const bool is_state =
      wording::has(terms, wording::Connector::be) || std::ranges::contains(terms, wording::WordForm::s, &Term::form);
  return std::ranges::contains(terms, Scale::weekday, &Term::scale) ||
         (!is_state && std::ranges::contains(terms, Scale::clock, &Term::scale));
}

}  // namespace

bool is_time_dependent(std::string_view text) {
  static const RE2 relative(
      R"((?i)\b(?:today|toni(?:ght|te)|tomm?orr?ow|tmrw?|yesterday|ago|)"
      R"((?:this|next|last|end of(?: the)?) (?:morning|afternoon|evening|night|week|weekend|month|year|\w+day)|)"
      R"(in (?:an?|\d+|a few|two|three|four|five|six|ten) (?:minute|hour|day|week|month)s?)\b|)"
      R"([今明昨后前]天|[今明昨][早晚儿日]|[今明去]年|[本这上下]个?(?:周|星期|礼拜|月)|刚|[月年]底|[待等过]一?会|)"
      R"([\d一两三四五六七八九十半几] ?个?(?:分钟|小时|天|周|星期|月)[以之]?[前后])");
  static const RE2 measurement(
      R"((?i)(?:\b(?:bp|blood pressure|blood sugar|glucose|pulse|weight)|血压|血糖|心率|体温|体重)[ :：]*\d)");
  if (text.size() > kLongestTimeDependent) return false;
  if (RE2::PartialMatch(text, relative) || RE2::PartialMatch(text, measurement)) return true;
  const wording::Terms terms = wording::read_terms(trim(text));
  if (std::ranges::contains(terms, wording::Scale::year, &wording::Term::scale)) return false;
  return wording::has(terms, "了") || has_past_main_verb(terms) || names_single_time(text, terms);
}

}  // namespace memoor
