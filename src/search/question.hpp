#pragma once

// What the wording of a question, and of a passage, tells ranking.

#include <cstdint>

#include "search/analyzer.hpp"
#include "text/dates.hpp"

namespace memoor::search {

struct Question {
  /// Words first, in the order of the text. Those of a date count only as parts.
  std::vector<QueryTerm> terms;
  std::vector<Period> periods;
  /// It names a time and no subject, as in `What did I do last week?`.
  bool only_time = false;
  /// Its answer is a time.
  bool asks_when = false;
};

Question read_question(std::string_view text, Day today);

/// Parts of words are the first to go.
std::vector<QueryTerm> at_most(std::vector<QueryTerm> terms, size_t limit);

/// Bits of `Entry::traits`.
enum Trait : uint8_t { holds_question = 1, ends_in_question = 2, names_speaker = 4 };

/// Takes text from `normalize`.
uint8_t traits_of(std::string_view text);

}  // namespace memoor::search
