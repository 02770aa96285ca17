#pragma once

// What is searched of a record, and given to a model. A memory is taken as it was saved. A note, which someone wrote
// in an editor, gains its properties and loses what is not prose. The stored text never changes.

#include "record/record.hpp"

namespace memoor {

/// A note's own properties as a Markdown list, without editors' bookkeeping. Empty if it has none, and for a memory.
std::string properties_text(const Record& record);

struct ReadableText {
  /// The properties, and then the content. Empty if the record has nothing to read.
  std::string text;
  /// Whether some of the content is left out.
  bool is_partial = false;
};

ReadableText readable_text(const Record& record);

/// A part of the record's readable text, without what a reader may need but nobody searches for, such as link targets.
std::string searchable_text(const Record& record, std::string_view readable);

/// Whether a text has more than white space, bullets and rules.
bool has_substance(std::string_view text);

}  // namespace memoor
