#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace memoor {

/// Views into one text, without their line ends.
using Lines = std::span<const std::string_view>;

/// Takes `\n`, `\r\n` and `\r` as line ends.
std::vector<std::string_view> split_at_line_ends(std::string_view text);

/// The same for a whole file, without its byte order mark.
std::vector<std::string_view> split_lines(std::string_view text);

/// The text from the start of the first line to the end of the last.
std::string_view text_of(Lines lines);

bool is_blank(std::string_view line);
Lines without_outer_blanks(Lines lines);

/// The first line end in the text, or `\n`.
std::string_view line_end_of(std::string_view text);
std::string with_line_ends(std::string_view text, std::string_view line_end);

/// The number of the line that a byte is on.
int line_at(std::string_view text, size_t offset);

/// The number of the first line that has invalid UTF-8 or a NUL.
std::optional<int> first_unreadable_line(std::string_view text);

/// Lines by position, from `first` up to but not including `last`.
struct LineRange {
  size_t first = 0;
  size_t last = 0;

  Lines of(Lines lines) const { return lines.subspan(first, last - first); }
};

}  // namespace memoor
