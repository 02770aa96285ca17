#pragma once

// Splits a file of instructions, such as `CLAUDE.md`, into notes that each stand alone.

#include <vector>

#include "support/json.hpp"

namespace memoor::importers {

struct SplitNote {
  size_t line = 1;
  /// `content`, `title` and `kind`, as an import takes them. `scope` is set if it holds beyond any one project.
  Json memory;
};

/// A note for each list item, paragraph and table row, titled with its heading. A code block or a nested list stays
/// with the words that lead to it. One of Claude Code's memories stays whole.
std::vector<SplitNote> split_instructions(std::string_view text);

}  // namespace memoor::importers
