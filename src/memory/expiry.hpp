#pragma once

// A record that is restored after its expiry loses that expiry, since it would otherwise be archived again at once.

#include "memory/results.hpp"
#include "vault/edit.hpp"

namespace memoor {

/// Whether `after` is not retired, and still has an expiry of `before` that has passed.
bool keeps_past_expiry(const Record& before, const Record& after, Instant time);

/// For edits that come ready made, from a commit. Gives whether any of them restores a record and lost its expiry.
bool remove_past_expiries(std::span<vault::Edit> edits, Instant time);

/// If the edit took away an expiry that had passed, says so in the receipt.
void note_removed_expiry(const vault::Edit& edit, Instant time, Receipt& receipt);

}  // namespace memoor
