#pragma once

// One item of an import, read and checked as far as is possible without the vault.

#include "access/client.hpp"
#include "record/policy.hpp"
#include "record/transaction.hpp"

namespace memoor {

struct Incoming {
  /// With every default filled in, and always an id.
  Record record;
  /// If not, the id is made from what the record says, so that it is the same each time.
  bool named = false;
  /// Whether it came with a date that can tell it from another item with its words.
  bool dated = false;
  /// The page that it was exported from, or empty.
  std::string path;
};

/// Of `overrides`, only `scope`, `domain`, `user_id` and `privacy` count.
Result<Incoming> read_incoming(const access::Client& caller, const Json& item, const FieldChanges& overrides,
                               const Policy& policy);

/// Twelve hex digits that name what a record says. Each client but an owner gets its own, so that an id which is taken
/// never confirms a guess at a hidden text.
std::string digest_of(const access::Client& caller, const Record& record);

}  // namespace memoor
