#pragma once

// The structure of a page: its lines, where its headers stand, and how content is kept from being taken for structure.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "record/record.hpp"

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

/// The number of the line on which the text stops being UTF-8, or has a NUL, if it does.
std::optional<int> first_unreadable_line(std::string_view text);

/// Lines by position, from `first` up to but not including `last`.
struct LineRange {
  size_t first = 0;
  size_t last = 0;

  Lines of(Lines lines) const { return lines.subspan(first, last - first); }
};

struct Header {
  /// The position of its opening `---`.
  size_t opener = 0;
  LineRange yaml;
  /// If not, `yaml` is a guess.
  bool closed = false;
  bool has_id = false;

  size_t body() const { return yaml.last + (closed ? 1 : 0); }
};

/// The page's front matter, with or without an id, and every later header that has one.
std::vector<Header> find_headers(Lines lines);

/// The conflicts that Git has marked, in order, in code blocks too. One counts while either outer marker is left.
std::vector<LineRange> find_conflicts(Lines lines);

/// Whether the line is `privacy: sensitive` or `privacy: no-upload`, however it is indented, quoted or spelt.
bool asks_for_privacy(std::string_view line);

/// The level that a property of another program asks for, such as `private: true`. `public` if it asks for none.
Privacy privacy_of_property(std::string_view key, std::string_view value);

/// The highest that such properties ask for in running text, outside code blocks, as in Logseq's `privacy:: sensitive`.
Privacy privacy_of_properties(Lines lines);

/// Where a code block starts that seems to be a fence left open, and to have swallowed the header of a later record.
std::vector<size_t> find_runaway_fences(Lines lines);

/// Whether there is anything besides headings and comments.
bool has_prose(Lines lines);

bool has_unclosed_fence(Lines lines);

/// Whether code fences are written as such, or escaped like other structure.
enum class Fences { keep, escape };

/// Puts a backslash before each line of tidy content that could be read as structure, or as such an escape.
std::string escape_content(std::string_view content, Fences fences = Fences::keep);

/// The tidy content that a record's lines stand for.
std::string unescape_content(Lines lines);

}  // namespace memoor
