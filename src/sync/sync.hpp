#pragma once

#include <stop_token>

#include "server/service.hpp"

namespace memoor {

enum class SyncState { off, synced, pending, failed, halted };
inline constexpr std::array<std::string_view, 5> kSyncStateNames = {"off", "synced", "pending", "failed", "halted"};
constexpr const auto& names_of(SyncState) { return kSyncStateNames; }

/// What only the owner can do for a halted sync. An error carries it as `needs`.
enum class SyncNeed { release, allow_public, replace_remote, accept_purge, purge_history };
inline constexpr std::array<std::string_view, 5> kSyncNeedNames = {"release", "allow_public", "replace_remote",
                                                                   "accept_purge", "purge_history"};
constexpr const auto& names_of(SyncNeed) { return kSyncNeedNames; }

/// What commits hold that must stay out of Git. JSON: `[{path, line, reason}]`.
struct FlaggedFile {
  /// For a commit's message, such as `commit:3f2a9c1b07`.
  std::string path;
  int line = 1;
  /// Otherwise it holds a secret.
  bool is_private = false;
};
struct FlaggedFiles {
  /// The first few, and how many others there are.
  std::vector<FlaggedFile> files;
  size_t more = 0;
};
Json to_json(const FlaggedFiles& flagged);

/// JSON: `{state, remote, synced_at, needs, files, more_files, detail, pull_requests, forge_detail}`.
struct SyncStatus {
  SyncState state = SyncState::off;
  /// Without any password.
  std::string remote;
  std::optional<Instant> synced_at;
  std::optional<SyncNeed> needs;
  /// With `purge_history`.
  FlaggedFiles flagged;
  /// What went wrong and what to do, with the remote and with the forge.
  std::string detail, forge_detail;
  size_t pull_requests = 0;
};
Json to_json(const SyncStatus& status);

/// JSON: the status's members, and `{received, sent, conflicts, notes}`.
struct SyncReport {
  SyncStatus status;
  /// Commits.
  size_t received = 0, sent = 0;
  /// Records and files that now exist twice.
  size_t conflicts = 0;
  std::vector<std::string> notes;
};
Json to_json(const SyncReport& report);

/// Keeping the vault and its remote the same. For owners.
class Syncing {
 public:
  explicit Syncing(Core& core) : core_(core) {}

  /// Takes `allow_public`, `allow_secret`, `replace_remote` and `accept_purge`. A fault of the forge alone is told in
  /// the status.
  Result<SyncReport> run(const access::Client& caller, const Json& request, const std::stop_token& stop) const;
  Result<SyncStatus> status(const access::Client& caller) const;

 private:
  Core& core_;
};

}  // namespace memoor
