#pragma once

#include "vault/view.hpp"

namespace memoor {

/// When a record got its current text. A correction counts, also one made by hand. A change of fields does not.
struct TextChange {
  Instant time;
  /// Breaks a tie within one second: the commit's position in the history, and then the record's key.
  std::pair<int64_t, vault::Key> order;
  /// Whether the history shows that the text has never changed.
  bool is_original = false;

  bool is_later_than(const TextChange& other) const {
    return std::tie(time, order) > std::tie(other.time, other.order);
  }
};

/// Reads the record's history, so it is for a few records at a time.
Result<TextChange> last_text_change(vault::View& view, const vault::StoredRecord& stored);

/// Whether the first record got its current text after the second did.
Result<bool> has_newer_text(vault::View& view, const vault::StoredRecord& one, const vault::StoredRecord& other);

}  // namespace memoor
