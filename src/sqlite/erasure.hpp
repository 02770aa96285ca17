#pragma once

#include "sqlite/database.hpp"

namespace memoor::sql {

/// Moves a database's log, which holds old pages, into its file. Not inside a transaction.
inline Result<> empty_log(Database& database) {
  if (TRY(database.integer("PRAGMA wal_checkpoint(TRUNCATE)")) == 0) return {};
  return fail(Code::unavailable, "A database was being read for too long to be cleaned.", "Try again.");
}

/// Leaves no deleted row in a database's file or its log. Not inside a transaction.
inline Result<> erase_deleted(Database& database) {
  TRY(database.script("VACUUM"));
  return empty_log(database);
}

}  // namespace memoor::sql
