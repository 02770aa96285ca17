#pragma once

#include "access/audit_log.hpp"
#include "doctor/damage_monitor.hpp"
#include "memory/write/hand_edit_committer.hpp"

namespace memoor {

/// Counts both repositories together.
struct RepairReport {
  /// Git objects that were put back exactly, and those that are gone for good.
  size_t restored = 0, lost = 0;
  /// Commits that got a new id.
  size_t rewritten = 0;
  /// What else the owner should know, in sentences.
  std::vector<Message> notes;
};

/// Repairs the history of the vault and of the private store. For owners, on any thread but the writer's.
class Repair {
 public:
  /// Fetches the remote's branch into a new repository at `place`. Unset if there is no remote.
  using FetchRemote = std::function<Result<git::Repository>(const Path& place, const std::stop_token& stop)>;

  /// `history_mutex` keeps a purge, a sync, a repair and packing from running at the same time.
  Repair(VaultReader& reader, Writer& writer, const access::Registry& registry, access::AuditLog& audit,
         const HandEditCommitter& hand_edits, DamageMonitor& monitor, RecursiveMutex& history_mutex, Home home,
         FetchRemote fetch_remote)
      : reader_(reader),
        writer_(writer),
        registry_(registry),
        audit_(audit),
        hand_edits_(hand_edits),
        monitor_(monitor),
        history_mutex_(history_mutex),
        home_(std::move(home)),
        fetch_remote_(std::move(fetch_remote)) {}

  /// Changes no file, and nothing at all in a repository that is not damaged.
  Result<RepairReport> run(const access::Client& caller, const std::stop_token& stop) const;

 private:
  Result<> repair_one(vault::RepoId repo_id, const Path& folder, RepairReport& report,
                      const std::stop_token& stop) const;

  VaultReader& reader_;
  Writer& writer_;
  const access::Registry& registry_;
  access::AuditLog& audit_;
  const HandEditCommitter& hand_edits_;
  DamageMonitor& monitor_;
  RecursiveMutex& history_mutex_;
  Home home_;
  FetchRemote fetch_remote_;
};

}  // namespace memoor
