#pragma once

#include "vault/view.hpp"

namespace memoor {

/// Whether two records that both hold now seem to contradict each other, and nobody has said that both are true.
bool seem_to_conflict(const vault::StoredRecord& one, const vault::StoredRecord& other, Instant time);

/// Approved, and neither retired nor expired.
bool is_in_force(const vault::StoredRecord& stored, Instant time);

/// Whether its text is compared with other texts. Notes of a session are not.
bool can_conflict(const vault::StoredRecord& stored, Instant time);

}  // namespace memoor
