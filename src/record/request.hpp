#pragma once

// Reads one item of a write request. `read_submission` handles lists, idempotency keys and the fingerprint.

#include "record/transaction.hpp"

namespace memoor {

struct RequestItem {
  Transaction transaction;
  /// The item's `id`, in the forms where that is an idempotency key.
  std::string key;
  bool dry_run = false;
};

/// Whether the text has the form of a revision: 7 to 64 hex digits.
bool is_revision(std::string_view text);

/// Reads one object in any form but `batch`. `on_similar` is the default for the object's own.
Result<RequestItem> read_request_item(const Envelope& envelope, const Json& object, OnSimilar on_similar);

}  // namespace memoor
