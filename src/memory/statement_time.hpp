#pragma once

#include "vault/view.hpp"

namespace memoor {

/// When a record came to say what it says now. A correction counts, in place or by hand. A new tag does not.
struct Statement {
  Instant time;
  /// Orders those of one second: the commit's place in the history, and then the record's key.
  std::pair<int64_t, vault::Key> order;
  /// Whether its history shows that it has never said anything else.
  bool is_original = false;

  bool is_later_than(const Statement& other) const { return std::tie(time, order) > std::tie(other.time, other.order); }
};

/// Reads the record's history, so it is for a few records at a time.
Result<Statement> statement_of(vault::View& view, const vault::StoredRecord& stored);

/// Whether the first came to say what it does after the second.
Result<bool> is_stated_later(vault::View& view, const vault::StoredRecord& one, const vault::StoredRecord& other);

}  // namespace memoor
