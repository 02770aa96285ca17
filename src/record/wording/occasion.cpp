// Whether a statement leans on the moment at which it was made.

#include <re2/re2.h>

#include <ranges>

#include "record/wording.hpp"
#include "record/wording/term.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr size_t kLongestOccasion = 500;

/// An English past tense where the main verb stands, which leaves out `I like fried rice` and `Rent is paid monthly`.
bool opens_with_past(wording::Phrase terms) {
  using wording::Role;
  constexpr size_t kReach = 4;
  for (const wording::Term& term : terms | std::views::take(kReach)) {
    if (term.link == wording::Link::be || term.key == "like" || term.key == "use") break;
    if (term.form == wording::Form::past || term.key == "was" || term.key == "did" || term.key == "had") return true;
    if (term.role == Role::preposition || term.role == Role::negation || term.role == Role::qualifier) break;
  }
  return false;
}

}  // namespace

bool tells_of_occasion(std::string_view text) {
  static const RE2 relative(R"((?i)\b(?:today|tonight|tomorrow|yesterday|ago|(?:this|next|last) )"
                            R"((?:morning|afternoon|evening|night|week|weekend|month|year|\w+day))\b|)"
                            R"([今明昨后前]天|[今明昨][早晚]|[今明去]年|[本这上下]个?(?:周|星期|月)|刚)");
  if (text.size() > kLongestOccasion) return false;
  if (RE2::PartialMatch(text, relative)) return true;
  const wording::Terms terms = wording::read_terms(trim(text));
  if (std::ranges::contains(terms, wording::Scale::year, &wording::Term::scale)) return false;
  return wording::has(terms, "了") || opens_with_past(terms);
}

}  // namespace memoor
