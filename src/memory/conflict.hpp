#pragma once

#include "vault/view.hpp"

namespace memoor {

/// Whether two live records seem to contradict each other, and nobody has said that both are true.
bool seem_to_conflict(const vault::StoredRecord& one, const vault::StoredRecord& other, Instant time);

/// Whether someone has said that both are true.
bool are_both_true(const Record& one, const Record& other);

/// Approved, and neither retired nor expired.
bool is_in_force(const vault::StoredRecord& stored, Instant time);

/// Whether the record's text is checked for conflicts. Session notes are not.
bool can_conflict(const vault::StoredRecord& stored, Instant time);

}  // namespace memoor
