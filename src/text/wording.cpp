#include "text/wording.hpp"

#include <algorithm>

#include "support/text.hpp"
#include "text/wording/term.hpp"

namespace memoor {
namespace {

using wording::kLongestClause;
using wording::kLongestStatement;
using wording::Phrase;
using wording::Role;
using wording::Terms;

/// Whether they share half of the shorter one's topic and a quarter of the longer one's.
bool share_topic(Phrase older, Phrase newer) {
  const auto one = wording::topic_of(older), other = wording::topic_of(newer);
  std::vector<std::string_view> shared;
  std::ranges::set_intersection(one, other, std::back_inserter(shared));
  return shared.size() >= 2 && 2 * shared.size() >= std::min(one.size(), other.size()) &&
         4 * shared.size() >= std::max(one.size(), other.size());
}

/// `我的猫叫豆包` and `我的猫叫汤圆`, but not two sentences that start with `I am`.
bool share_subject(Phrase older, Phrase newer) {
  const auto [one, other] = std::ranges::mismatch(older, newer, wording::same_key);
  return one != older.end() && other != newer.end() && one->link == wording::Link::be &&
         other->link == wording::Link::be && one - older.begin() > (older[0].role == Role::speaker ? 1 : 0);
}

}  // namespace

std::vector<std::string_view> wording::topic_of(Phrase terms) {
  std::vector<std::string_view> keys;
  for (const Term& term : terms) {
    const bool is_grammar = term.role == Role::speaker || term.role == Role::preposition ||
                            term.role == Role::negation || term.role == Role::conjunction ||
                            term.role == Role::qualifier || term.role == Role::change;
    if (!is_grammar) keys.insert(keys.end(), term.is_character() ? 1 : 2, term.key);
  }
  std::ranges::sort(keys);
  return keys;
}

Likeness compare_wording(std::string_view older, std::string_view newer) {
  older = trim(older);
  newer = trim(newer);
  if (same_words(older, newer)) return older.empty() ? Likeness::unrelated : Likeness::same;
  const size_t longest = std::max(older.size(), newer.size());
  const Terms one = wording::read_terms(truncate(older, kLongestStatement));
  const Terms other = wording::read_terms(truncate(newer, kLongestStatement));
  if (longest <= kLongestStatement && wording::contradict(one, other)) return Likeness::clash;
  const bool related = share_topic(one, other) || (longest <= kLongestClause && share_subject(one, other));
  return related ? Likeness::related : Likeness::unrelated;
}

std::vector<std::pair<size_t, size_t>> possible_clashes(std::span<const std::string_view> texts) {
  std::vector<Terms> terms;
  std::vector<Terms> claims;
  for (const std::string_view text : texts) {
    terms.push_back(trim(text).size() <= kLongestStatement ? wording::read_terms(trim(text)) : Terms());
    claims.push_back(wording::claim_of(terms.back()));
  }
  std::vector<std::pair<size_t, size_t>> pairs;
  for (size_t first = 0; first < claims.size(); ++first) {
    for (size_t second = first + 1; second < claims.size(); ++second) {
      const bool is_announced = wording::has(terms[first], Role::change) || wording::has(terms[second], Role::change);
      if ((is_announced || wording::differ_little(claims[first], claims[second])) &&
          (wording::contradict(terms[first], terms[second]) || wording::contradict(terms[second], terms[first]))) {
        pairs.emplace_back(first, second);
      }
    }
  }
  return pairs;
}

}  // namespace memoor
