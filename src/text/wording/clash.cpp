#include "text/wording/clash.hpp"

#include "support/text.hpp"
#include "text/wording.hpp"
#include "text/wording/lexicon.hpp"
#include "text/wording/term_reader.hpp"

namespace memoor {
namespace wording {
namespace {

/// A statement of up to this many bytes is assumed to have one subject.
constexpr size_t kLongestClause = 160;

bool is_opposite(const Difference& d) {
  const Phrase extra = d.older.empty() ? d.newer : d.older;
  if (d.older.size() + d.newer.size() == 1) return extra[0].type == TermType::negation && !d.after.empty();
  // `must` against `cannot`.
  const auto forbids = [](Phrase one, Phrase other) {
    return one.size() == 1 && one[0].key == "must" && other.size() == 2 && other[0].key == "not" &&
           other[1].key == "can";
  };
  return forbids(d.older, d.newer) || forbids(d.newer, d.older) ||
         (d.older.size() == 1 && d.newer.size() == 1 && are_opposites(d.older[0].key, d.newer[0].key));
}

/// Whether one time may be a short form of the other: `3:00` for `3:00am` or `15:00`, `monday` for `every monday`.
bool abbreviates(const Term& short_form, const Term& full) {
  if (full.key == short_form.key + "am" || full.key == "every " + short_form.key) return true;
  if (short_form.scale != Scale::clock) return false;
  return full.key == std::to_string(std::stoi(short_form.key) + 12) + short_form.key.substr(short_form.key.find(':'));
}

bool changes_value(const Difference& d) {
  if (abbreviates(d.older[0], d.newer[0]) || abbreviates(d.newer[0], d.older[0])) return false;
  if (!std::ranges::all_of(d.older, &Term::is_value) || !std::ranges::all_of(d.newer, &Term::is_value)) return false;
  if (d.older[0].type != d.newer[0].type) return false;
  if (d.after.empty() || d.older[0].connector != Connector::none) return true;
  // A number in the subject tells two things apart: `room 4 is free`, `3 号楼`.
  const bool in_subject = has(d.after, Connector::be) || (d.before.size() == 1 && d.older[0].scale == Scale::none) ||
                          d.older[0].scale == Scale::ordinal;
  return !in_subject;
}

/// `I live in Leeds`, `the default branch is main`, `the printer is called Otto`.
bool changes_attribute(const Difference& d, bool announced) {
  constexpr size_t kWindow = 4;
  const size_t longest = d.older[0].chinese ? 4 : 3;
  if (d.older.size() > longest || d.newer.size() > longest || d.after.size() > 1) return false;
  if (announced) return true;
  const Term& last = d.before.back();
  const bool both_follow_be = d.older[0].connector == Connector::be && d.newer[0].connector == Connector::be;
  const Phrase near = d.before.last(std::min(kWindow, d.before.size()));
  const auto is_location_verb = [](const Term& term) {
    return term.key == "live" || term.key == "based" || term.key == "hosted";
  };
  if (std::ranges::any_of(near.last(std::min<size_t>(2, near.size())), is_location_verb)) return true;
  // Two Chinese names that start with the same character, such as a surname.
  if (has(near, TermType::attribute) && last.chinese && last.connector == Connector::be && d.after.empty()) return true;
  if (last.key == "surname") return true;
  if (last.key == "at" && near.size() > 1 && near[near.size() - 2].key == "work")
    return d.older[0].is_capitalised() && d.newer[0].is_capitalised();
  const bool both_are_names = d.older[0].is_specific() && d.newer[0].is_specific() && !last.is_specific() &&
                              last.type != TermType::first_person;
  return both_follow_be && d.after.empty() && (both_are_names || has(near, TermType::attribute));
}

/// `A before B` against `B before A`.
bool reverses_order(const Difference& d) {
  if (!std::ranges::is_permutation(d.older, d.newer, same_key)) return false;
  for (size_t i = 1; i + 1 < d.older.size(); ++i) {
    if (d.older[i].type != TermType::ordering && d.older[i].type != TermType::negation) continue;
    const auto pivot = std::ranges::find(d.newer, d.older[i].key, &Term::key);
    const bool went_after = std::ranges::contains(pivot, d.newer.end(), d.older.front().key, &Term::key);
    if (went_after && std::ranges::contains(d.newer.begin(), pivot, d.older.back().key, &Term::key)) return true;
  }
  return false;
}

/// `例会改到周四` against `周二开例会`: the older text has the same subject, in any word order, with another value.
bool announces_other_value(Phrase older, Phrase newer) {
  const auto change = std::ranges::find(newer, TermType::change, &Term::type);
  if (change == newer.end() || has(older, TermType::negation) || is_past_event(older)) return false;
  const Phrase subject(newer.begin(), change);
  const Terms values = claim_of(Phrase(change, newer.end()));
  const auto is_in_older = [&](const Term& term) { return has(older, term.key); };
  const auto is_extra = [&](const Term& term) { return term.type == TermType::word && !has(subject, term.key); };
  const auto is_replaced = [&](const Term& value) {
    return !is_in_older(value) && std::ranges::any_of(older, [&](const Term& term) {
      return term.type == value.type && term.scale == value.scale && !has(newer, term.key) &&
             !abbreviates(term, value) && !abbreviates(value, term);
    });
  };
  return has(subject, TermType::word) && std::ranges::all_of(subject, is_in_older) &&
         std::ranges::count_if(older, is_extra) <= 1 && std::ranges::all_of(values, &Term::is_value) &&
         std::ranges::any_of(values, is_replaced);
}

/// Whether two claims are close enough that they might contradict each other.
bool are_near(Phrase one, Phrase other) {
  constexpr size_t kLongestDifference = 16;
  const Difference d = difference(one, other);
  return d.older.size() <= kLongestDifference && d.newer.size() <= kLongestDifference &&
         (!d.before.empty() || !d.after.empty() || std::ranges::is_permutation(d.older, d.newer, same_key));
}

/// Whether the shared content words are half of the shorter text's and a quarter of the longer text's.
bool share_topic(Phrase older, Phrase newer) {
  const auto one = topic_of(older), other = topic_of(newer);
  std::vector<std::string_view> shared;
  std::ranges::set_intersection(one, other, std::back_inserter(shared));
  return shared.size() >= 2 && 2 * shared.size() >= std::min(one.size(), other.size()) &&
         4 * shared.size() >= std::max(one.size(), other.size());
}

/// `我的猫叫豆包` and `我的猫叫汤圆`, but not two sentences that start with `I am`.
bool share_subject(Phrase older, Phrase newer) {
  const auto [one, other] = std::ranges::mismatch(older, newer, same_key);
  return one != older.end() && other != newer.end() && one->connector == Connector::be &&
         other->connector == Connector::be && one - older.begin() > (older[0].type == TermType::first_person ? 1 : 0);
}

}  // namespace

bool contradict(Phrase older, Phrase newer) {
  if (is_question(older) || is_question(newer)) return false;
  if (announces_other_value(older, newer)) return true;
  const Terms one = claim_of(older), other = claim_of(newer);
  if (!are_near(one, other)) return false;
  const Difference d = difference(one, other);
  if (reverses_order(d)) return true;
  if (d.before.empty() && d.after.empty()) return false;
  if (is_opposite(d)) return true;
  if (d.before.empty() || d.older.empty() || d.newer.empty() || is_past_event(one) || is_past_event(other))
    return false;
  return changes_value(d) ||
         changes_attribute(d, has(newer, TermType::change) && d.before.back().type != TermType::first_person);
}

}  // namespace wording

WordingMatch compare_wording(std::string_view older, std::string_view newer) {
  using namespace wording;
  older = trim(older);
  newer = trim(newer);
  if (same_words(older, newer)) return older.empty() ? WordingMatch::unrelated : WordingMatch::same;
  const size_t longest = std::max(older.size(), newer.size());
  const Terms one = read_terms(truncate(older, kLongestStatement));
  const Terms other = read_terms(truncate(newer, kLongestStatement));
  if (longest <= kLongestStatement && contradict(one, other)) return WordingMatch::clash;
  const bool related = share_topic(one, other) || (longest <= kLongestClause && share_subject(one, other));
  return related ? WordingMatch::related : WordingMatch::unrelated;
}

std::vector<std::pair<size_t, size_t>> possible_clashes(std::span<const std::string_view> texts) {
  using namespace wording;
  std::vector<Terms> terms;
  std::vector<Terms> claims;
  for (const std::string_view text : texts) {
    terms.push_back(trim(text).size() <= kLongestStatement ? read_terms(trim(text)) : Terms());
    claims.push_back(claim_of(terms.back()));
  }
  std::vector<std::pair<size_t, size_t>> pairs;
  for (size_t first = 0; first < claims.size(); ++first) {
    for (size_t second = first + 1; second < claims.size(); ++second) {
      const bool is_announced = has(terms[first], TermType::change) || has(terms[second], TermType::change);
      if ((is_announced || are_near(claims[first], claims[second])) &&
          (contradict(terms[first], terms[second]) || contradict(terms[second], terms[first]))) {
        pairs.emplace_back(first, second);
      }
    }
  }
  return pairs;
}

}  // namespace memoor
