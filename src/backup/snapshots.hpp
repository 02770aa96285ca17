#pragma once

#include "access/audit_log.hpp"
#include "memory/write/writer.hpp"

namespace memoor::backup {

/// The file at the top of a backup that gives its `format` and `time`. The rest is laid out like a home.
inline constexpr std::string_view kManifestName = "backup.json";
/// Raise it with any change to a backup's layout that an older Memoor would misread.
inline constexpr size_t kBackupFormat = 1;

/// Whether a file or folder of `state/` is left out of backups, because it is short-lived or belongs to one device.
bool is_left_out(std::string_view name);

/// Copies a database as it is at one moment, even while it is written to. Fails if it is damaged.
Result<> copy_database(const Path& from, const Path& to);

/// Copies all that cannot be rebuilt, while the home is in use. Any thread but the writer's may call it.
class Snapshots {
 public:
  /// `history_mutex` keeps a purge, a sync, a repair and packing from running at the same time.
  Snapshots(Writer& writer, access::AuditLog& audit, RecursiveMutex& history_mutex, Home home, Path vault)
      : writer_(writer),
        audit_(audit),
        history_mutex_(history_mutex),
        home_(std::move(home)),
        vault_(std::move(vault)) {}

  /// For an owner, who holds the home's `ScratchFolder`: fills that folder. Both repositories and the privacy ledger
  /// are as they were between two writes. Writes wait only while the last changes are copied.
  Result<> take(const access::Client& caller, const std::stop_token& stop) const;

 private:
  Result<> copy_to(const Home& copy, const std::stop_token& stop) const;

  Writer& writer_;
  access::AuditLog& audit_;
  RecursiveMutex& history_mutex_;
  Home home_;
  Path vault_;
};

}  // namespace memoor::backup
