#pragma once

// Compares short texts by their words, in Chinese and English, with no model. The sources are in text/wording/.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace memoor {

/// Whether two texts differ at most in case, width, spacing, the marks between clauses and how numbers are written.
bool same_words(std::string_view one, std::string_view other);

/// A normal form, for use as a key. It is equal if `same_words` is true, and for a few other pairs.
std::string folded_words(std::string_view text);

/// Whether a short text means something else when it is said at another time: `Took my pills`, `明天休假`.
bool is_time_dependent(std::string_view text);

/// From the weakest match to the strongest.
enum class WordingMatch {
  unrelated,
  /// About the same thing, and both may be true.
  related,
  /// The same statement with a different value or the opposite sense: probably only one is true.
  clash,
  /// See `same_words`.
  same,
};

/// Compares the words that carry meaning, such as numbers, dates, names and negations. It is quick at any length.
WordingMatch compare_wording(std::string_view older, std::string_view newer);

/// The indexes of the pairs that may clash, the lower index first. Only these pairs need `compare_wording`.
std::vector<std::pair<size_t, size_t>> possible_clashes(std::span<const std::string_view> texts);

/// A blocking key: among many texts, only those that share a key need `compare_wording`.
struct WordingKey {
  enum class Use : uint8_t {
    /// Shared by texts with the same words, or the same terms in any order.
    duplicate,
    /// Shared by texts that may clash.
    clash,
    /// Like `clash`, but only if the newer text has this key as `clash`.
    clash_if_older,
  };

  uint64_t hash = 0;
  Use use = Use::duplicate;
};

/// A few keys, however long the text is. A shared key proves nothing. Texts with different seeds share no key.
std::vector<WordingKey> wording_keys(std::string_view text, uint64_t seed);

/// An embedding model puts `I speak French` as near to `I speak Spanish` as to `我会说法语`. So the words first rule
/// out pairs that are not duplicates, and the kind of paraphrase says how similar the vectors of the others must be.
enum class Paraphrase {
  /// They differ in a value, a name, a person, a negation or who does what.
  ruled_out,
  /// The same sentence with a word or two replaced, which usually changes the fact.
  substituted,
  /// One is in Chinese and the other is not.
  translated,
  reworded,
  /// One has all the terms of the other, and more.
  extended,
  /// They differ only in stop words, word order and the notation of values. No model is needed to suspect a duplicate.
  same_terms,
};

/// The order of the texts does not matter. Use the result only to ask the owner, never to merge without asking.
Paraphrase judge_paraphrase(std::string_view one, std::string_view other);

/// Whether `longer` has all the terms of `shorter`, and more.
bool extends(std::string_view longer, std::string_view shorter);

}  // namespace memoor
