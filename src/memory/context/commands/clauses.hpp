#pragma once

// Splits a message into clauses, and tells statements from questions and requests. It reads `OwnWords::masked`.

#include <string_view>
#include <vector>

namespace memoor {

struct Clause {
  /// What ends a clause, from the weakest to the strongest.
  enum class Break { comma, colon, sentence, line, paragraph };
  /// A `filler` says nothing, like `ok`, `thanks` or `好吗`.
  enum class Mood { statement, question, request, filler };

  /// Views into the message. `words` has neither an opening such as `by the way`, nor the marks that end `whole`.
  std::string_view whole, words;
  Break ending = Break::paragraph;
  Mood mood = Mood::statement;
  /// Whether it opens with `also`, `by the way` or the like.
  bool changes_subject = false;
};

std::vector<Clause> split_clauses(std::string_view masked);

/// Whether the words ask something, even with no question mark.
bool has_question_words(std::string_view words);

}  // namespace memoor
