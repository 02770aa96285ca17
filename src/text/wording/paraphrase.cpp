#include <re2/re2.h>

#include <array>
#include <ranges>
#include <set>

#include "support/text.hpp"
#include "text/wording.hpp"
#include "text/wording/clash.hpp"
#include "text/wording/term_reader.hpp"

namespace memoor {
namespace wording {
namespace {

/// Counted as in `topic_of`: two words, or four characters.
constexpr size_t kLongestSubstitute = 4;

bool is_chinese(Phrase terms) { return std::ranges::any_of(terms, &Term::chinese); }

/// The details that two texts must share to state the same fact. They are the same in either language.
std::set<std::string> key_details_of(std::string_view text, Phrase terms) {
  static const std::array distinctions = {
      RE2(R"((?i)\b(?:mother|mom|mum)\b|妈|母亲)"),
      RE2(R"((?i)\b(?:father|dad)\b|爸|父亲)"),
      RE2(R"((?i)\bwife\b|妻|老婆|太太)"),
      RE2(R"((?i)\bhusband\b|丈夫|老公)"),
      RE2(R"((?i)\bsons?\b|儿子)"),
      RE2(R"((?i)\bdaughters?\b|女儿)"),
      RE2(R"((?i)\bsisters?\b|姐|妹)"),
      RE2(R"((?i)\bbrothers?\b|哥|弟)"),
      RE2(R"((?i)\bcousins?\b|[表堂][哥弟姐妹])"),
      RE2(R"((?i)\bleft (?:hand|arm|leg|knee|foot|eye|ear|side|shoulder|hip|ankle|wrist)|左(?:$|[^右]))"),
      RE2(R"((?i)\bright (?:hand|arm|leg|knee|foot|eye|ear|side|shoulder|hip|ankle|wrist)|(?:^|[^左])右)"),
      RE2(R"((?i)\b(?:rarely|seldom|hardly|occasionally|sometimes)\b|很少|偶尔|有时|难得)")};
  std::set<std::string> key_details;
  for (const RE2& distinction : distinctions) {
    if (RE2::PartialMatch(text, distinction)) key_details.insert(distinction.pattern());
  }
  if (is_question(terms)) key_details.insert("?");
  for (const Term& term : terms) {
    const std::string& key = term.key;
    if (term.type == TermType::negation || key == "without" || key == "hate" || key == "avoid") {
      key_details.insert("not");
    } else if (term.is_value() && key != "1") {  // 一 is mostly an article.
      key_details.insert(key.starts_with("every ") ? key.substr(key.find(' ') + 1) : key);
    } else if (key == "only" || key == "might" || key == "used to" || key == "at least" || key == "at most") {
      key_details.insert(key);
    }
  }
  return key_details;
}

/// Whether the text contains every name and literal among the terms. In Chinese, any word in Latin letters is a name.
bool has_names_of(std::string_view text, Phrase terms) {
  const std::string folded = fold(text);
  const bool in_chinese = is_chinese(terms);
  return std::ranges::all_of(terms, [&](const Term& term) {
    if (term.written.empty() || term.key == "?") return true;
    if (term.type == TermType::literal) return folded.contains(fold(term.written));
    const bool is_name = in_chinese || (term.is_capitalised() && &term != terms.data() && !term.after_pause);
    return !is_name || folded.contains(fold(term.written));
  });
}

/// `Ann pays Ben` and `Ben pays Ann`. False if a phrase only moves, or if the two sides of `and` change places.
bool swaps_roles(const Difference& d) {
  if (d.older.empty() || has(d.older, TermType::conjunction)) return false;
  for (size_t cut = 1; cut < d.older.size(); ++cut) {
    if (std::ranges::equal(d.older.first(cut), d.newer.last(cut), same_key) &&
        std::ranges::equal(d.older.subspan(cut), d.newer.first(d.newer.size() - cut), same_key)) {
      return false;
    }
  }
  return true;
}

/// Terms with the same key can still be different words (`car`, `care`; `fish`, `fishing`), or have different
/// connectors (`is a cat`, `has a cat`).
bool differs_within_terms(Phrase one, Phrase other) {
  return std::ranges::any_of(std::views::zip(one, other), [](const auto& pair) {
    const auto& [term, partner] = pair;
    const bool is_other_word = term.form == partner.form && !term.written.empty() && !partner.written.empty() &&
                               ascii_lower(term.written) != ascii_lower(partner.written);
    const bool is_other_connector = term.connector != partner.connector && term.connector != Connector::none &&
                                    partner.connector != Connector::none;
    const bool is_other_form =
        term.form != partner.form && term.connector != Connector::be && partner.connector != Connector::be;
    return is_other_word || is_other_connector || is_other_form;
  });
}

/// `topic_of`, with `use` counted as `like`, because both verbs can state a preference.
std::vector<std::string_view> comparable_topic(Phrase terms) {
  auto topic = topic_of(terms);
  std::ranges::replace(topic, std::string_view("use"), std::string_view("like"));
  std::ranges::sort(topic);
  return topic;
}

/// Whether `from` has `is` or `has` and `terms` does not. These stop words count when another verb replaces them.
bool drops_verb(Phrase terms, Phrase from) {
  return (has(from, Connector::be) && !has(terms, Connector::be)) ||
         (has(from, Connector::have) && !has(terms, Connector::have));
}

bool has_more_than(Phrase longer, Phrase shorter) {
  const auto all = comparable_topic(longer), part = comparable_topic(shorter);
  return !part.empty() && all.size() > part.size() && std::ranges::includes(all, part) && !drops_verb(longer, shorter);
}

Paraphrase judge_in_one_language(Phrase one, Phrase other) {
  if (is_past_event(one) != is_past_event(other)) return Paraphrase::ruled_out;
  const Difference d = difference(one, other);
  if (std::ranges::is_permutation(d.older, d.newer, same_key)) {
    const bool differs = d.older.empty() ? differs_within_terms(one, other) : swaps_roles(d);
    return differs ? Paraphrase::ruled_out : Paraphrase::same_terms;
  }
  if (has_more_than(one, other) || has_more_than(other, one)) return Paraphrase::extended;
  const bool both_have_own_words =
      (!d.older.empty() || drops_verb(other, one)) && (!d.newer.empty() || drops_verb(one, other));
  const bool is_substitution = both_have_own_words && (!d.before.empty() || !d.after.empty()) &&
                               std::max(topic_of(d.older).size(), topic_of(d.newer).size()) <= kLongestSubstitute;
  return is_substitution ? Paraphrase::substituted : Paraphrase::reworded;
}

}  // namespace
}  // namespace wording

Paraphrase judge_paraphrase(std::string_view one, std::string_view other) {
  using namespace wording;
  if (same_words(one, other)) return Paraphrase::same_terms;
  // If the folded words are equal here, the punctuation changes the meaning: `No, deploy` and `No deploy`.
  if (std::max(one.size(), other.size()) > kLongestStatement || folded_words(one) == folded_words(other)) {
    return Paraphrase::ruled_out;
  }
  const Terms first = read_terms(trim(one)), second = read_terms(trim(other));
  if (first.empty() || second.empty() || key_details_of(one, first) != key_details_of(other, second) ||
      contradict(first, second) || contradict(second, first)) {
    return Paraphrase::ruled_out;
  }
  // Chinese writes most names in characters, so only the names that it keeps in Latin letters can be checked.
  if (is_chinese(first) != is_chinese(second)) {
    const bool fits = is_chinese(first) ? has_names_of(other, first) : has_names_of(one, second);
    return fits ? Paraphrase::translated : Paraphrase::ruled_out;
  }
  if (!has_names_of(other, first) || !has_names_of(one, second)) return Paraphrase::ruled_out;
  return judge_in_one_language(first, second);
}

bool extends(std::string_view longer, std::string_view shorter) {
  return std::max(longer.size(), shorter.size()) <= wording::kLongestStatement &&
         wording::has_more_than(wording::read_terms(trim(longer)), wording::read_terms(trim(shorter)));
}

}  // namespace memoor
