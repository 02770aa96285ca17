#pragma once

// One sync, from the first look at the remote to the last push.

#include "memory/core.hpp"
#include "sync/forge.hpp"
#include "sync/history_scanner.hpp"
#include "sync/logbook.hpp"

namespace memoor::sync {

struct Wishes {
  /// False for a sync that starts by itself.
  bool is_asked_for = false;
  bool allow_public = false, replace_remote = false, accept_purge = false;
};

struct Done {
  /// With no status.
  SyncReport report;
  Result<> forge;
};

/// `forge` may be null. A halt also sets `logbook.needs`.
Result<Done> run_round(Core& core, Logbook& logbook, HistoryScanner& scanner, Forge* forge, const Wishes& wishes,
                       const std::stop_token& stop);

/// What halts sync before anything is fetched.
std::optional<SyncNeed> standing_need(const Core& core);

/// Says why sync is halted, and what to run.
Error error_for(SyncNeed need, const FlaggedFiles& flagged = {});

}  // namespace memoor::sync
