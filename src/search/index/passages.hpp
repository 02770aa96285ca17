#pragma once

#include "record/record.hpp"

namespace memoor::search {

/// The unit that is indexed and scored: a whole record, or a part of a long one.
struct Passage {
  /// Its bytes in the record's content. Both 0 if it is the whole.
  size_t begin = 0;
  size_t end = 0;
  /// What is embedded and matched: the record's title and the headings above the passage, then the passage.
  std::string text;
};

/// Gives at least one passage. A long record is cut at headings, and otherwise between lines, sentences or words.
std::vector<Passage> split_passages(const Record& record);

/// The headings above the passage that starts at `begin`, as one heading to put before it: `# Glazes › Tenmoku` and a
/// blank line. Headings at the start of the passage itself are left out, so the result may be empty.
std::string heading_trail(std::string_view content, size_t begin);

}  // namespace memoor::search
