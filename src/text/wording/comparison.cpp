// Compares two statements by their terms: the rules for a clash, those for a paraphrase, and their blocking keys.

#include <re2/re2.h>

#include <array>
#include <ranges>
#include <set>

#include "support/parallel.hpp"
#include "support/text.hpp"
#include "text/wording.hpp"
#include "text/wording/term.hpp"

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

bool is_location_verb(const Term& term) { return term.key == "live" || term.key == "based" || term.key == "hosted"; }

/// `I live in Leeds`, `the default branch is main`, `the printer is called Otto`.
bool changes_attribute(const Difference& d, bool announced) {
  constexpr size_t kWindow = 4;
  const size_t longest = d.older[0].chinese ? 4 : 3;
  if (d.older.size() > longest || d.newer.size() > longest || d.after.size() > 1) return false;
  if (announced) return true;
  const Term& last = d.before.back();
  const bool both_follow_be = d.older[0].connector == Connector::be && d.newer[0].connector == Connector::be;
  const Phrase near = d.before.last(std::min(kWindow, d.before.size()));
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

/// Whether the two are the same statement with a different value or the opposite sense.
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

// Each blocking key hashes a statement without the part that may differ under one of the rules above.

/// A text with more values than this is keyed by its last ones.
constexpr size_t kMaxValues = 6;
/// The most terms that an attribute's value and the word after it can take at the end of a statement.
constexpr size_t kLongestEnding = 5;

enum class KeyRule : uint8_t { words, negation, value, ending, terms };

uint64_t hash_of(std::string_view text) { return std::hash<std::string_view>{}(text); }

uint64_t combine(uint64_t first, uint64_t second) {
  const uint64_t mixed = (first ^ (first >> 31) ^ second) * 0x9E37'79B9'7F4A'7C15 + first;
  return mixed ^ (mixed >> 29);
}

uint64_t combine(uint64_t hash, Phrase terms) {
  for (const Term& term : terms) hash = combine(hash, hash_of(term.key));
  return hash;
}

uint64_t unordered_hash(Phrase terms) {
  uint64_t sum = 0;
  for (const Term& term : terms) sum += hash_of(term.key);
  return sum;
}

uint64_t hash_without_negation(uint64_t hash, Phrase claim) {
  for (const Term& term : claim) {
    const bool negates = term.type == TermType::negation || term.key == "must" || term.key == "can";
    if (!negates) hash = combine(hash, has_opposite(term.key) ? 0 : hash_of(term.key));
  }
  return hash;
}

/// Whether the value of a single-valued attribute may start at this term.
bool may_start_value(Phrase claim, size_t at) {
  const auto introduces_value = [](const Term& term) {
    return term.type == TermType::attribute || is_location_verb(term) || term.key == "surname" || term.key == "work";
  };
  return claim[at].connector == Connector::be ||
         std::ranges::any_of(claim.first(at).last(std::min<size_t>(at, 4)), introduces_value);
}

}  // namespace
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
  std::vector<Terms> terms(texts.size()), claims(texts.size());
  parallel_for(texts.size(), [&](size_t at) {
    if (trim(texts[at]).size() <= kLongestStatement) terms[at] = read_terms(trim(texts[at]));
    claims[at] = claim_of(terms[at]);
  });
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

std::vector<WordingKey> wording_keys(std::string_view text, uint64_t seed) {
  using namespace wording;
  using Use = WordingKey::Use;
  const auto seed_for = [&](KeyRule rule) { return combine(seed, static_cast<uint64_t>(rule) + 1); };
  text = trim(text);
  std::vector<WordingKey> keys = {{combine(seed_for(KeyRule::words), hash_of(folded_words(text)))}};
  const Terms terms = text.size() <= kLongestStatement ? read_terms(text) : Terms();
  if (terms.empty()) return keys;
  keys.push_back({combine(seed_for(KeyRule::terms), unordered_hash(terms))});

  const Terms claim_terms = claim_of(terms);
  const Phrase claim = claim_terms;
  keys.push_back({hash_without_negation(seed_for(KeyRule::negation), claim), Use::clash});
  if (is_past_event(claim)) return keys;
  for (size_t end = claim.size(), values = 0; end > 0 && values < kMaxValues;) {
    size_t start = end;
    while (start > 0 && claim[start - 1].is_value()) --start;
    if (start < end) {
      keys.push_back(
          {combine(combine(combine(seed_for(KeyRule::value), claim.first(start)), 0), claim.subspan(end)), Use::clash});
      ++values;
    }
    end = std::min(start, end - 1);
  }
  const bool is_announced = has(terms, TermType::change);
  for (size_t at = std::max(claim.size(), kLongestEnding + 1) - kLongestEnding; at < claim.size(); ++at) {
    keys.push_back({combine(seed_for(KeyRule::ending), claim.first(at)),
                    is_announced || may_start_value(claim, at) ? Use::clash : Use::clash_if_older});
  }
  return keys;
}

}  // namespace memoor
