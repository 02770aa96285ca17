#pragma once

// The state of sync, as it is reported to the owner and as it is saved.

#include "history/history_scanner.hpp"
#include "support/json.hpp"
#include "support/message.hpp"
#include "sync/sync_options.hpp"

namespace memoor {

enum class SyncPhase { off, synced, pending, failed, halted, paused };
inline constexpr std::array<std::string_view, 6> kSyncPhaseNames = {"off",    "synced", "pending",
                                                                    "failed", "halted", "paused"};
constexpr const auto& names_of(SyncPhase) { return kSyncPhaseNames; }

/// The action that a halted sync needs from the owner. An error carries it as `needs`.
enum class SyncNeed { release, allow_public, replace_remote, accept_purge, purge_history };
inline constexpr std::array<std::string_view, 5> kSyncNeedNames = {"release", "allow_public", "replace_remote",
                                                                   "accept_purge", "purge_history"};
constexpr const auto& names_of(SyncNeed) { return kSyncNeedNames; }

struct SyncStatus {
  SyncPhase state = SyncPhase::off;
  /// Without any password.
  std::string remote;
  std::optional<Instant> synced_at;
  std::optional<SyncNeed> needs;
  /// Set if the need is `purge_history`.
  FlaggedFiles flagged;
  /// What went wrong and what to do about it, for the remote and for the forge.
  Message detail, forge_detail;
  size_t pull_requests = 0;
};

struct SyncReport {
  SyncStatus status;
  /// Numbers of commits.
  size_t received = 0, sent = 0;
  /// Records and files that now exist twice.
  size_t conflicts = 0;
  std::vector<Message> notes;
};

/// `[{path, line, reason}]`, for the status and for the details of the error that halts sync.
Json to_json(const FlaggedFiles& flagged);

namespace sync {

/// What sync remembers from one run of the program to the next. It holds no record's text, and no name made from one.
struct SyncState {
  /// A digest of the settings that this state belongs to.
  std::string settings_digest;
  /// A digest of the address that may be pushed to, because it proved private or the owner allowed it.
  std::string cleared_address;
  /// The last tip of the remote whose work this device has.
  git::Id remote_tip;
  /// A digest of the proposals that were pending at the last try.
  std::string proposals;
  std::optional<Instant> tried_at, synced_at;
  bool failed = false;
  /// Whether a Git filter failed in the last sync, so that a file lacks its content.
  bool filter_failed = false;
  /// Why the forge failed in the last sync, if it did.
  Message forge_problem;
  /// See `run_filters`. It is not saved.
  std::set<git::Id> unchanged_by_filter;
  std::optional<SyncNeed> needs;
  /// The pull requests that this device follows, by number, each with the commit that it proposes.
  std::map<int64_t, git::Id> pulls;

  /// Blank if the file is missing or damaged, or was written for another remote or forge.
  static SyncState load(const SyncSettings& settings);
  Result<> save(const SyncSettings& settings) const;
};

}  // namespace sync
}  // namespace memoor
