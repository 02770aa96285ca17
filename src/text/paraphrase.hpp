#pragma once

// A model puts `I speak French` as near to `I speak Spanish` as to `我会说法语`. The words can often tell which of the
// texts that it finds close are no repeats, and so how close the rest must be.

#include <string_view>

namespace memoor {

enum class Paraphrase {
  /// They differ in a value, a name, a person, a denial or who does what.
  ruled_out,
  /// One sentence with a word or two replaced, which more often changes the fact than not.
  substituted,
  /// One is in Chinese and the other is not.
  translated,
  reworded,
  /// One has all the terms of the other, and more.
  extended,
  /// They differ only in light words, order and how values are put. No model is needed to suspect a repeat.
  same_terms,
};

/// The same in both directions. It is only ever a reason to ask the owner.
Paraphrase judge_paraphrase(std::string_view one, std::string_view other);

/// Whether the first has all the terms of the second, and more.
bool extends(std::string_view fuller, std::string_view briefer);

}  // namespace memoor
