#pragma once

// A term is a word, a Chinese character or a value in normal form. A statement is a list of terms.

#include <algorithm>
#include <cctype>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace memoor::wording {

/// Longer texts are documents, and only their start is read.
inline constexpr size_t kLongestStatement = 2000;

enum class TermType {
  /// An English word or a Chinese character.
  word,
  /// A path, a version, a symbol or something in quotes: only the same spelling matches.
  literal,
  number,
  time,
  first_person,
  negation,
  /// Modifies the next term: `only`, `must`.
  qualifier,
  preposition,
  conjunction,
  /// Orders the terms on its two sides: `than`, `before`.
  ordering,
  /// A property with only one value at a time: `owner`, `lives`.
  attribute,
  /// Says that something was different before: `instead`, `改为`.
  change,
  unit,
  // The rest are stop words, which `read_terms` usually drops.
  article,
  filler,
  /// Matters only after a negation: `always`, `很`.
  emphasis,
  connector,
  pause,
};

/// The stop word that connected a term to the term before it.
enum class Connector { none, be, have, of, at };

/// The inflection of an English word.
enum class WordForm { plain, s, ing, past };

/// What a value measures. Times are listed from the widest to the narrowest.
enum class Scale { none, period, year, month, day, weekday, day_part, clock, duration, ordinal, amount };

struct Term {
  TermType type = TermType::word;
  /// The normal form, which is the same for every inflection and notation.
  std::string key;
  /// The original spelling. Empty for terms from the lexicon and for values.
  std::string written;
  WordForm form = WordForm::plain;
  Connector connector = Connector::none;
  Scale scale = Scale::none;
  bool chinese = false;
  bool after_pause = false;

  bool is_value() const { return type == TermType::number || type == TermType::time; }
  bool is_character() const {
    return chinese && type == TermType::word && key.size() == 3 && !std::isalpha(key[0] & 0xFF);
  }
  bool is_capitalised() const { return !written.empty() && written[0] >= 'A' && written[0] <= 'Z'; }
  /// Whether the term is a value, a literal or a name.
  bool is_specific() const { return is_value() || type == TermType::literal || is_capitalised(); }
};

using Terms = std::vector<Term>;
using Phrase = std::span<const Term>;

inline bool same_key(const Term& one, const Term& other) { return one.key == other.key; }

inline bool has(Phrase terms, TermType type) { return std::ranges::contains(terms, type, &Term::type); }
inline bool has(Phrase terms, Connector connector) { return std::ranges::contains(terms, connector, &Term::connector); }
inline bool has(Phrase terms, std::string_view key) { return std::ranges::contains(terms, key, &Term::key); }

/// The keys of the content words, sorted. Each word is listed twice, to weigh as much as two Chinese characters.
std::vector<std::string_view> topic_of(Phrase terms);

/// The common prefix (`before`) and suffix (`after`) of two statements, and the part of each in between.
struct Difference {
  Phrase before, older, newer, after;
};
Difference difference(Phrase older, Phrase newer);

bool is_question(Phrase terms);

/// Two past events do not contradict each other: `I ran 5 km` and `I ran 8 km` can both be true.
bool is_past_event(Phrase terms);

/// The statement without the words that only announce a change (`instead`, `已经`, a final `了`).
Terms claim_of(Phrase terms);

// Known words and numerals, in lexicon.cpp.

/// The terms for a word or phrase in the lexicon, which lists the words that the rules need. Empty for other text.
Phrase look_up(std::string_view text);

/// The term for a month from 1 to 12.
Term month_term(int month);

/// Whether a longer phrase in the lexicon starts with these whole words or characters.
bool is_phrase_prefix(std::string_view text);

/// Stems a lower-case English word. Different words can get the same key, as `car` and `care` do.
Term stem_word(std::string_view word);

/// Whether two keys rule each other out.
bool are_opposites(std::string_view one, std::string_view other);
bool has_opposite(std::string_view key);

struct Numeral {
  std::string digits;
  /// In bytes. Zero when there is none.
  size_t length = 0;
};

/// The number in Chinese characters at the start of a text. For a vague or invalid number, such as `三四`, `digits`
/// holds the characters unchanged.
Numeral read_chinese_numeral(std::string_view text);

// Reading a text, in values.cpp and term_reader.cpp.

/// Joins the terms of each number, quantity, date and time of day, and gives each value one normal spelling.
Terms join_values(Terms terms);

/// Tokenizes a text, normalizes its values and drops its stop words. The terms stay in order.
Terms read_terms(std::string_view text);

}  // namespace memoor::wording
