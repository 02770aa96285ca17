#pragma once

// One item of a write request. `read_submission` adds what belongs to the whole: lists, keys and the fingerprint.

#include "record/transaction.hpp"

namespace memoor {

struct RequestItem {
  Transaction transaction;
  /// Its own `id`, in the forms where that is a key for retries.
  std::string key;
  bool dry_run = false;
};

/// Whether the text has the form of a revision: 7 to 64 hex digits.
bool is_revision(std::string_view text);

/// Reads one object in any form but `batch`. `on_similar` holds unless the object says otherwise.
Result<RequestItem> read_item(const Envelope& envelope, const Json& object, OnSimilar on_similar);

}  // namespace memoor
