#pragma once

// The structure of a page: its headers, conflict markers and privacy marks, and the escaping that keeps a record's
// content from being read as any of them.

#include "record/record.hpp"
#include "text/lines.hpp"

namespace memoor {

struct Header {
  /// The position of its opening `---`.
  size_t opener = 0;
  LineRange yaml;
  /// False if the closing `---` is missing. The end of `yaml` is then a guess.
  bool closed = false;
  bool has_id = false;

  size_t body() const { return yaml.last + (closed ? 1 : 0); }
};

/// The page's front matter, with or without an id, and every later header that has one.
std::vector<Header> find_headers(Lines lines);

/// Git's conflicts, in order, in code blocks too. A conflict counts while either of its outer markers is left.
std::vector<LineRange> find_conflicts(Lines lines);

/// Whether the line is `privacy: sensitive` or `privacy: no-upload`, however it is indented, quoted or spelt.
bool asks_for_privacy(std::string_view line);

/// The level that a property of another program asks for, such as `private: true`. `public` if it asks for none.
Privacy privacy_of_property(std::string_view key, std::string_view value);

/// The highest level that such properties ask for in the body, outside code blocks: Logseq's `privacy:: sensitive`.
Privacy privacy_of_properties(Lines lines);

/// The first line of each code block whose fence seems to be left open by mistake, and hides a later record's header.
std::vector<size_t> find_header_hiding_fences(Lines lines);

/// Whether there is anything besides headings and comments.
bool has_prose(Lines lines);

/// Whether code fences are written as such, or escaped like other structure.
enum class Fences { keep, escape };

/// Puts a backslash before each line that could be read as structure or as escaped. Takes text from
/// `normalize_content`.
std::string escape_content(std::string_view content, Fences fences = Fences::keep);

/// The reverse of `escape_content`, for the lines of a record's body.
std::string unescape_content(Lines lines);

}  // namespace memoor
