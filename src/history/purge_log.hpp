#pragma once

// The purges that this home has made, so that a restore can repeat them. The log holds digests, and no name or text.

#include "history/purge_runner.hpp"
#include "support/home.hpp"

namespace memoor {

struct LoggedPurge {
  /// Random. It tells two purges of the same id apart.
  std::string tag;
  /// The `purge_digest` of each record's id or, in a purge of files, of each file's name.
  std::set<std::string> records, files;
  /// As in the `PurgeOrder`.
  bool cuts_quotes = false, keeps_private = false, refuses_open = false;
};

std::string purge_digest(std::string_view name);

/// Oldest first.
Result<std::vector<LoggedPurge>> read_purge_log(const Home& home);
Result<> write_purge_log(const Home& home, std::span<const LoggedPurge> purges);

/// Adds an order whose `found` and `files` are filled in. It is on the disk when the call returns.
Result<> log_purge(const Home& home, const PurgeOrder& order);

}  // namespace memoor
