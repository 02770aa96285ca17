#include "text/paraphrase.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "support/text.hpp"
#include "text/wording.hpp"
#include "text/wording/term.hpp"

namespace memoor {
namespace wording {
namespace {

/// In the measure of `topic_of`: two words, or four characters.
constexpr size_t kLongestSubstitute = 4;

bool is_chinese(Phrase terms) { return std::ranges::any_of(terms, &Term::chinese); }

/// What two texts must have in common, in either language, to state one fact.
std::set<std::string> particulars_of(std::string_view text, Phrase terms) {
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
  std::set<std::string> particulars;
  for (const RE2& distinction : distinctions) {
    if (RE2::PartialMatch(text, distinction)) particulars.insert(distinction.pattern());
  }
  if (is_question(terms)) particulars.insert("?");
  for (const Term& term : terms) {
    const std::string& key = term.key;
    if (term.role == Role::negation || key == "without" || key == "hate" || key == "avoid") {
      particulars.insert("not");
    } else if (term.is_value() && key != "1") {  // 一 is mostly an article.
      particulars.insert(key.starts_with("every ") ? key.substr(key.find(' ') + 1) : key);
    } else if (key == "only" || key == "might" || key == "used to" || key == "at least" || key == "at most") {
      particulars.insert(key);
    }
  }
  return particulars;
}

/// Whether the text has each name and piece of code of these terms. In Chinese, any word in Latin letters is a name.
bool has_names_of(std::string_view text, Phrase terms) {
  const std::string folded = fold(text);
  const bool in_chinese = is_chinese(terms);
  return std::ranges::all_of(terms, [&](const Term& term) {
    if (term.written.empty() || term.key == "?") return true;
    if (term.role == Role::literal) return folded.contains(fold(term.written));
    const bool is_name = in_chinese || (term.is_capitalised() && &term != terms.data() && !term.after_pause);
    return !is_name || folded.contains(fold(term.written));
  });
}

/// `Ann pays Ben` and `Ben pays Ann`. A phrase that only moves, or the two sides of `and`, are no such exchange.
bool exchanges_roles(const Difference& d) {
  if (d.older.empty() || has(d.older, Role::conjunction)) return false;
  for (size_t cut = 1; cut < d.older.size(); ++cut) {
    if (std::ranges::equal(d.older.first(cut), d.newer.last(cut), same_key) &&
        std::ranges::equal(d.older.subspan(cut), d.newer.first(d.newer.size() - cut), same_key)) {
      return false;
    }
  }
  return true;
}

/// Terms with one key can still be two words (`car`, `care`; `fish`, `fishing`), or be tied in differently (`is a cat`,
/// `has a cat`).
bool differs_within_terms(Phrase one, Phrase other) {
  return std::ranges::any_of(std::views::zip(one, other), [](const auto& pair) {
    const auto& [term, partner] = pair;
    const bool is_respelt = term.form == partner.form && !term.written.empty() && !partner.written.empty() &&
                            ascii_lower(term.written) != ascii_lower(partner.written);
    const bool is_retied = term.link != partner.link && term.link != Link::none && partner.link != Link::none;
    const bool is_reshaped = term.form != partner.form && term.link != Link::be && partner.link != Link::be;
    return is_respelt || is_retied || is_reshaped;
  });
}

/// Liking a thing and using it are both ways to state a preference.
std::vector<std::string_view> matter_of(Phrase terms) {
  auto topic = topic_of(terms);
  std::ranges::replace(topic, std::string_view("use"), std::string_view("like"));
  std::ranges::sort(topic);
  return topic;
}

/// `is` and `has` are no terms, but a text without them may have another verb in their place.
bool drops_verb(Phrase terms, Phrase from) {
  return (has(from, Link::be) && !has(terms, Link::be)) || (has(from, Link::have) && !has(terms, Link::have));
}

bool has_more_than(Phrase fuller, Phrase briefer) {
  const auto all = matter_of(fuller), part = matter_of(briefer);
  return !part.empty() && all.size() > part.size() && std::ranges::includes(all, part) && !drops_verb(fuller, briefer);
}

Paraphrase judge_in_one_language(Phrase one, Phrase other) {
  if (tells_of_event(one) != tells_of_event(other)) return Paraphrase::ruled_out;
  const Difference d = difference(one, other);
  if (std::ranges::is_permutation(d.older, d.newer, same_key)) {
    const bool differs = d.older.empty() ? differs_within_terms(one, other) : exchanges_roles(d);
    return differs ? Paraphrase::ruled_out : Paraphrase::same_terms;
  }
  if (has_more_than(one, other) || has_more_than(other, one)) return Paraphrase::extended;
  const bool both_lose = (!d.older.empty() || drops_verb(other, one)) && (!d.newer.empty() || drops_verb(one, other));
  const bool is_substitution = both_lose && (!d.before.empty() || !d.after.empty()) &&
                               std::max(topic_of(d.older).size(), topic_of(d.newer).size()) <= kLongestSubstitute;
  return is_substitution ? Paraphrase::substituted : Paraphrase::reworded;
}

}  // namespace
}  // namespace wording

Paraphrase judge_paraphrase(std::string_view one, std::string_view other) {
  using namespace wording;
  if (same_words(one, other)) return Paraphrase::same_terms;
  // With the same words, it is a pause that sets them apart: `No, deploy` and `No deploy`.
  if (std::max(one.size(), other.size()) > kLongestStatement || folded_words(one) == folded_words(other)) {
    return Paraphrase::ruled_out;
  }
  const Terms first = read_terms(trim(one)), second = read_terms(trim(other));
  if (first.empty() || second.empty() || particulars_of(one, first) != particulars_of(other, second) ||
      contradict(first, second) || contradict(second, first)) {
    return Paraphrase::ruled_out;
  }
  // Chinese spells most names its own way, so only those that it leaves in Latin letters can be checked.
  if (is_chinese(first) != is_chinese(second)) {
    const bool fits = is_chinese(first) ? has_names_of(other, first) : has_names_of(one, second);
    return fits ? Paraphrase::translated : Paraphrase::ruled_out;
  }
  if (!has_names_of(other, first) || !has_names_of(one, second)) return Paraphrase::ruled_out;
  return judge_in_one_language(first, second);
}

bool extends(std::string_view fuller, std::string_view briefer) {
  return std::max(fuller.size(), briefer.size()) <= wording::kLongestStatement &&
         wording::has_more_than(wording::read_terms(trim(fuller)), wording::read_terms(trim(briefer)));
}

}  // namespace memoor
