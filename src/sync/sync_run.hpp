#pragma once

// One sync, from the first request to the remote until the last push.

#include "history/purge_runner.hpp"
#include "memory/review/decisions.hpp"
#include "memory/write/hand_edit_committer.hpp"
#include "sync/forge.hpp"
#include "sync/sync_state.hpp"

namespace memoor {

/// The parts that a sync works with.
struct SyncParts {
  vault::Vault& vault;
  VaultReader& reader;
  Writer& writer;
  const access::Registry& registry;
  const HandEditCommitter& hand_edits;
  const Decisions& decisions;
  const PurgeRunner& purger;
  HistoryScanner& scanner;
};

struct SyncRequest {
  bool allow_public = false, replace_remote = false, accept_purge = false;
  /// A file, folder or commit message whose secrets are false alarms.
  std::optional<std::string> allow_secret;
  /// An automatic sync does not begin by committing the hand edits.
  bool is_automatic = false;
};

namespace sync {

struct RunResult {
  /// Its status is not filled in.
  SyncReport report;
  Result<> forge;
  /// Why a file lacks its content, if its Git filter failed.
  Message filter_problem;
};

/// `forge` may be null. A halt also sets `state.needs`.
Result<RunResult> run_once(const SyncParts& parts, const SyncSettings& settings, SyncState& state, Forge* forge,
                           const SyncRequest& request, const std::stop_token& stop);

/// A reason to halt sync that is known without asking the remote.
std::optional<SyncNeed> local_halt_reason(const vault::Vault& vault, const Home& home, const SyncState& state);

/// Says why sync is halted, and what to run.
Error halt_error(SyncNeed need, const FlaggedFiles& flagged = {});

}  // namespace sync
}  // namespace memoor
