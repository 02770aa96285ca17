#pragma once

// Tells the headings of a pasted list from its entries. In doubt a line is an entry, since that loses no words.

#include "importers/list_lines.hpp"

namespace memoor::importers {

struct ListEntry {
  enum class Role { memory, empty_heading, chat_remark };

  ListLine line;
  Role role = Role::memory;
  /// The line's text, and the lines that are indented under it.
  std::string content;
  /// The headings that it stands under, the outermost first.
  std::vector<std::string> headings;
  /// The nearest line above that could be read as a heading, whether or not it was.
  std::string possible_heading;
};

/// Each line is in an entry, or in the `headings` of one.
std::vector<ListEntry> outline_list(std::string_view text);

}  // namespace memoor::importers
