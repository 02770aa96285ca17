#pragma once

#include "sqlite/database.hpp"

namespace memoor::sql {

/// Checkpoints and empties the write-ahead log, which may hold old pages. Do not call it inside a transaction.
inline Result<> truncate_wal(Database& database) {
  if (TRY(database.integer("PRAGMA wal_checkpoint(TRUNCATE)")) == 0) return {};
  return fail(Code::unavailable, "A database was being read for too long to be cleaned.", "Try again.");
}

/// Removes every trace of deleted rows from the file and its write-ahead log. Do not call it inside a transaction.
inline Result<> erase_deleted(Database& database) {
  TRY(database.script("VACUUM"));
  return truncate_wal(database);
}

}  // namespace memoor::sql
