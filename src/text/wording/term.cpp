#include "text/wording/term.hpp"

namespace memoor::wording {

std::vector<std::string_view> topic_of(Phrase terms) {
  std::vector<std::string_view> keys;
  for (const Term& term : terms) {
    const bool is_grammar = term.type == TermType::first_person || term.type == TermType::preposition ||
                            term.type == TermType::negation || term.type == TermType::conjunction ||
                            term.type == TermType::qualifier || term.type == TermType::change;
    if (!is_grammar) keys.insert(keys.end(), term.is_character() ? 1 : 2, term.key);
  }
  std::ranges::sort(keys);
  return keys;
}

Difference difference(Phrase older, Phrase newer) {
  const size_t start = std::ranges::mismatch(older, newer, same_key).in1 - older.begin();
  const Phrase one = older.subspan(start), other = newer.subspan(start);
  const size_t end =
      std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend(), same_key).first - one.rbegin();
  return {older.first(start), one.first(one.size() - end), other.first(other.size() - end), one.last(end)};
}

bool is_question(Phrase terms) { return has(terms, "?") || has(terms, "吗"); }

bool is_past_event(Phrase terms) {
  return std::ranges::any_of(terms, [](const Term& term) {
    return (term.form == WordForm::past && term.connector != Connector::be && term.type != TermType::negation) ||
           term.key == "was" || term.key == "了";
  });
}

Terms claim_of(Phrase terms) {
  Terms claim;
  for (const Term& term : terms) {
    const bool is_particle = term.key == "已经" || (term.key == "了" && &term == &terms.back());
    if (term.type != TermType::change && !is_particle) claim.push_back(term);
  }
  return claim;
}

}  // namespace memoor::wording
