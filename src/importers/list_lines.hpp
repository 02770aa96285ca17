#pragma once

// The lines of a pasted list, with each line's bullet, number and date told apart from its text.

#include <string>
#include <string_view>
#include <vector>

namespace memoor::importers {

struct ListLine {
  /// Its place in the text, from 1.
  size_t number = 0;
  /// The whole line, and what is left of it without its marker and its date.
  std::string_view typed, text;
  /// The form of its bullet or number, such as `-` or `1.`. Empty if it has neither.
  std::string marker;
  /// Whether it starts with a date in brackets, or with `[unknown]`.
  bool has_date_label = false;
  std::string date;
  /// Whether it comes first, or after a blank line or a rule.
  bool starts_block = false;
  /// If `text` keeps a number that may have been a marker after all, the text without it.
  std::string_view unnumbered;

  bool is_marked() const { return !marker.empty() || has_date_label; }
  size_t indent() const { return typed.find_first_not_of(" \t"); }
};

/// Leaves out blank lines, rules and code fences. A number is a marker only if the lines around it count along.
std::vector<ListLine> read_list_lines(std::string_view text);

/// Whether `line` is indented under `above`.
bool is_nested(const ListLine& line, const ListLine& above);

}  // namespace memoor::importers
