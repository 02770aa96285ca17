#pragma once

// The Markdown form of records. A page is one file; a block is the text of one record in it.

#include "record/record.hpp"
#include "support/message.hpp"

namespace memoor {

/// Something wrong in a file. The message quotes no record's content.
struct Problem {
  std::string path;
  int line = 1;
  Message message;
  /// The text is private only because it was private before. The owner is asked to open it in a separate list.
  bool awaits_opening = false;

  bool operator==(const Problem&) const = default;
};

/// One record on a page, and the position of its block.
struct PageEntry {
  /// As written: `domain` is empty if the header gives none (see `apply_policy`). A plain note's id is its path.
  Record record;
  /// The block's bytes in the page: from its first line to the end of its last line that is not blank, without that
  /// line's end and without a byte order mark. So adding a record after it does not change it.
  size_t begin = 0;
  size_t end = 0;
  int line = 1;
  /// A whole file with no `id`, or the text above a page's first record.
  bool plain = false;
  /// Set if the header could be read only in part. Such a record is searched, but never rewritten.
  std::optional<Problem> fault;

  std::string_view block(std::string_view page) const { return page.substr(begin, end - begin); }
};

struct Page {
  /// No two have the same id.
  std::vector<PageEntry> entries;
  /// Every fault, including those of the entries.
  std::vector<Problem> problems;
};

inline const Message kBadCharacterNotice =
    msg("problem.bad_character", "This line has a character that is not UTF-8 text. The rest is read without it.");

/// Never fails: unreadable parts are reported as problems. An unclear privacy setting makes a record more private.
/// A file with nothing but headings and comments has no entries.
Page parse_page(std::string_view path, std::string_view text);

/// A hash of the block's text that ignores the kind of line ends: 40 hex digits.
std::string block_hash(std::string_view block);

/// The block of a new record. `parse_page` gives the same record back, alone or among others.
std::string render_block(const Record& record);

/// Changes only the lines of the fields in which `after` differs from `before`, and the content if that differs.
/// Order, comments, quoting, unknown keys and line ends survive. A block with no header gains one only if needed.
std::string rewrite_block(std::string_view block, const Record& before, const Record& after);

/// These keep every other byte of the page, and give the block the page's line ends. A plain note's block
/// belongs at the top.
std::string prepend_block(std::string_view page, std::string_view block);
std::string append_block(std::string_view page, std::string_view block);
std::string replace_block(std::string_view page, const PageEntry& entry, std::string_view block);
/// Gives an empty string if nothing but white space is left.
std::string remove_block(std::string_view page, const PageEntry& entry);

}  // namespace memoor
