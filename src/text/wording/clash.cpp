// Whether two lists of terms are one statement with a different value or the opposite sense.

#include <algorithm>
#include <ranges>

#include "text/wording/lexicon.hpp"

namespace memoor::wording {
namespace {

bool is_denial(const Difference& d) {
  const Phrase extra = d.older.empty() ? d.newer : d.older;
  if (d.older.size() + d.newer.size() == 1) return extra[0].role == Role::negation && !d.after.empty();
  // `must` against `cannot`.
  const auto forbids = [](Phrase one, Phrase other) {
    return one.size() == 1 && one[0].key == "must" && other.size() == 2 && other[0].key == "not" &&
           other[1].key == "can";
  };
  return forbids(d.older, d.newer) || forbids(d.newer, d.older) ||
         (d.older.size() == 1 && d.newer.size() == 1 && are_opposites(d.older[0].key, d.newer[0].key));
}

/// Whether a time may be another, said less fully: `3:00` for `3:00am` or `15:00`, `monday` for `every monday`.
bool abbreviates(const Term& brief, const Term& full) {
  if (full.key == brief.key + "am" || full.key == "every " + brief.key) return true;
  if (brief.scale != Scale::clock) return false;
  return full.key == std::to_string(std::stoi(brief.key) + 12) + brief.key.substr(brief.key.find(':'));
}

bool changes_value(const Difference& d) {
  if (abbreviates(d.older[0], d.newer[0]) || abbreviates(d.newer[0], d.older[0])) return false;
  if (!std::ranges::all_of(d.older, &Term::is_value) || !std::ranges::all_of(d.newer, &Term::is_value)) return false;
  if (d.older[0].role != d.newer[0].role) return false;
  if (d.after.empty() || d.older[0].link != Link::none) return true;
  // A number in the subject tells two things apart: `room 4 is free`, `3 号楼`.
  const bool in_subject = has(d.after, Link::be) || (d.before.size() == 1 && d.older[0].scale == Scale::none) ||
                          d.older[0].scale == Scale::ordinal;
  return !in_subject;
}

/// `I live in Leeds`, `the default branch is main`, `the printer is called Otto`.
bool changes_attribute(const Difference& d, bool announced) {
  constexpr size_t kReach = 4;
  const size_t longest = d.older[0].chinese ? 4 : 3;
  if (d.older.size() > longest || d.newer.size() > longest || d.after.size() > 1) return false;
  if (announced) return true;
  const Term& last = d.before.back();
  const bool stated = d.older[0].link == Link::be && d.newer[0].link == Link::be;
  const Phrase near = d.before.last(std::min(kReach, d.before.size()));
  const auto is_verb = [](const Term& term) {
    return term.key == "live" || term.key == "based" || term.key == "hosted";
  };
  if (std::ranges::any_of(near.last(std::min<size_t>(2, near.size())), is_verb)) return true;
  // A name that differs in its last character only.
  if (has(near, Role::attribute) && last.chinese && last.link == Link::be && d.after.empty()) return true;
  if (last.key == "surname") return true;
  if (last.key == "at" && near.size() > 1 && near[near.size() - 2].key == "work")
    return d.older[0].is_capitalised() && d.newer[0].is_capitalised();
  const bool names =
      d.older[0].is_specific() && d.newer[0].is_specific() && !last.is_specific() && last.role != Role::speaker;
  return stated && d.after.empty() && (names || has(near, Role::attribute));
}

/// `A before B` against `B before A`.
bool reverses_order(const Difference& d) {
  if (!std::ranges::is_permutation(d.older, d.newer, same_key)) return false;
  for (size_t i = 1; i + 1 < d.older.size(); ++i) {
    if (d.older[i].role != Role::ordering && d.older[i].role != Role::negation) continue;
    const auto pivot = std::ranges::find(d.newer, d.older[i].key, &Term::key);
    const bool went_after = std::ranges::contains(pivot, d.newer.end(), d.older.front().key, &Term::key);
    if (went_after && std::ranges::contains(d.newer.begin(), pivot, d.older.back().key, &Term::key)) return true;
  }
  return false;
}

/// `例会改到周四` against `周二开例会`: the older names the same thing in another order, and another value for it.
bool announces_other_value(Phrase older, Phrase newer) {
  const auto change = std::ranges::find(newer, Role::change, &Term::role);
  if (change == newer.end() || has(older, Role::negation) || tells_of_event(older)) return false;
  const Phrase subject(newer.begin(), change);
  const Terms values = claim_of(Phrase(change, newer.end()));
  const auto is_held = [&](const Term& term) { return has(older, term.key); };
  const auto is_extra = [&](const Term& term) { return term.role == Role::word && !has(subject, term.key); };
  const auto is_replaced = [&](const Term& value) {
    return !is_held(value) && std::ranges::any_of(older, [&](const Term& term) {
      return term.role == value.role && term.scale == value.scale && !has(newer, term.key) &&
             !abbreviates(term, value) && !abbreviates(value, term);
    });
  };
  return has(subject, Role::word) && std::ranges::all_of(subject, is_held) &&
         std::ranges::count_if(older, is_extra) <= 1 && std::ranges::all_of(values, &Term::is_value) &&
         std::ranges::any_of(values, is_replaced);
}

}  // namespace

Difference difference(Phrase older, Phrase newer) {
  const size_t start = std::ranges::mismatch(older, newer, same_key).in1 - older.begin();
  const Phrase one = older.subspan(start), other = newer.subspan(start);
  const size_t end =
      std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend(), same_key).first - one.rbegin();
  return {older.first(start), one.first(one.size() - end), other.first(other.size() - end), one.last(end)};
}

bool is_question(Phrase terms) { return has(terms, "?") || has(terms, "吗"); }

bool tells_of_event(Phrase terms) {
  return std::ranges::any_of(terms, [](const Term& term) {
    return (term.form == Form::past && term.link != Link::be && term.role != Role::negation) || term.key == "was" ||
           term.key == "了";
  });
}

Terms claim_of(Phrase terms) {
  Terms claim;
  for (const Term& term : terms) {
    const bool is_particle = term.key == "已经" || (term.key == "了" && &term == &terms.back());
    if (term.role != Role::change && !is_particle) claim.push_back(term);
  }
  return claim;
}

bool differ_little(Phrase one, Phrase other) {
  constexpr size_t kLongestDifference = 16;
  const Difference d = difference(one, other);
  return d.older.size() <= kLongestDifference && d.newer.size() <= kLongestDifference &&
         (!d.before.empty() || !d.after.empty() || std::ranges::is_permutation(d.older, d.newer, same_key));
}

bool contradict(Phrase older, Phrase newer) {
  if (is_question(older) || is_question(newer)) return false;
  if (announces_other_value(older, newer)) return true;
  const Terms one = claim_of(older), other = claim_of(newer);
  if (!differ_little(one, other)) return false;
  const Difference d = difference(one, other);
  if (reverses_order(d)) return true;
  if (d.before.empty() && d.after.empty()) return false;
  if (is_denial(d)) return true;
  if (d.before.empty() || d.older.empty() || d.newer.empty() || tells_of_event(one) || tells_of_event(other))
    return false;
  return changes_value(d) || changes_attribute(d, has(newer, Role::change) && d.before.back().role != Role::speaker);
}

}  // namespace memoor::wording
