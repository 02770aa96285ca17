#pragma once

// A statement as a list of terms, and the steps that make and compare such lists.

#include <algorithm>
#include <cctype>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace memoor::wording {

/// Longer texts are documents, of which only the start is read.
inline constexpr size_t kLongestStatement = 2000;
/// A statement of up to this many bytes is taken to have one subject.
inline constexpr size_t kLongestClause = 160;

enum class Role {
  /// An English word or a Chinese character.
  word,
  /// A path, a version, a symbol or something in quotes: only the same spelling matches.
  literal,
  number,
  time,
  speaker,
  negation,
  /// Bears on the term after it: `only`, `must`.
  qualifier,
  preposition,
  conjunction,
  /// Puts its two sides in order: `than`, `before`.
  ordering,
  /// Something that a thing has only one of: `owner`, `lives`.
  attribute,
  /// Says that something was different before: `instead`, `改为`.
  change,
  unit,
  // Reading folds the rest into their neighbours.
  article,
  filler,
  /// Adds nothing, unless it is denied: `always`, `很`.
  emphasis,
  link,
  pause,
};

/// The light word that ties a term to the one before.
enum class Link { none, be, have, of, at };

/// An English ending.
enum class Form { plain, s, ing, past };

/// What a value measures. Times are listed from the widest to the narrowest.
enum class Scale { none, period, year, month, day, weekday, day_part, clock, duration, ordinal, amount };

struct Term {
  Role role = Role::word;
  /// Shared by every inflection and notation.
  std::string key;
  /// As it was written. Empty for terms from the lexicon and for values.
  std::string written;
  Form form = Form::plain;
  Link link = Link::none;
  Scale scale = Scale::none;
  bool chinese = false;
  bool after_pause = false;

  bool is_value() const { return role == Role::number || role == Role::time; }
  bool is_character() const { return chinese && role == Role::word && key.size() == 3 && !std::isalpha(key[0] & 0xFF); }
  bool is_capitalised() const { return !written.empty() && written[0] >= 'A' && written[0] <= 'Z'; }
  /// Whether it picks out one thing.
  bool is_specific() const { return is_value() || role == Role::literal || is_capitalised(); }
};

using Terms = std::vector<Term>;
using Phrase = std::span<const Term>;

inline bool same_key(const Term& one, const Term& other) { return one.key == other.key; }

inline bool has(Phrase terms, Role role) { return std::ranges::contains(terms, role, &Term::role); }
inline bool has(Phrase terms, Link link) { return std::ranges::contains(terms, link, &Term::link); }
inline bool has(Phrase terms, std::string_view key) { return std::ranges::contains(terms, key, &Term::key); }

/// The terms that carry a text's meaning, in order.
Terms read_terms(std::string_view text);

/// Gives each number, quantity, date and time one spelling. A step of `read_terms`.
Terms join_values(Terms terms);

/// The keys that say what a text is about, sorted. A word is there twice, to count as much as two Chinese characters.
std::vector<std::string_view> topic_of(Phrase terms);

/// Two statements as what they share at each end and what each has in between.
struct Difference {
  Phrase before, older, newer, after;
};
Difference difference(Phrase older, Phrase newer);

bool is_question(Phrase terms);

/// Things that happened, such as two runs of different lengths, can both be true.
bool tells_of_event(Phrase terms);

/// Without what only announces a change or closes a sentence.
Terms claim_of(Phrase terms);

/// Whether two claims are close enough that they might contradict each other.
bool differ_little(Phrase one, Phrase other);

/// Whether the two are one statement with a different value or the opposite sense.
bool contradict(Phrase older, Phrase newer);

}  // namespace memoor::wording
