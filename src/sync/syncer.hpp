#pragma once

#include <condition_variable>
#include <thread>

#include "sync/sync_run.hpp"

namespace memoor {

/// Keeps the vault and its remote the same, on request and from a thread of its own. That thread also packs the
/// repositories. Any thread but the writer's may call it.
class Syncer {
 public:
  /// `history_mutex` keeps a purge, a sync, a repair and packing from running at the same time.
  Syncer(const SyncParts& parts, access::AuditLog& audit, RecursiveMutex& history_mutex, SyncSettings settings);
  /// Waits a few seconds for a last push, if there is new work.
  ~Syncer();

  /// For owners. A failure of the forge alone is no error, and is reported in the status.
  Result<SyncReport> sync(const access::Client& caller, const Result<SyncRequest>& request,
                          const std::stop_token& stop);
  Result<SyncStatus> status(const access::Client& caller);

  /// After a purge: a sync that halted for flagged commits is tried again without waiting for its interval.
  void retry_soon();

 private:
  struct LastRun {
    sync::SyncState state;
    Message problem;
    /// Zero, unless it failed in a way that may pass.
    std::chrono::seconds retry_after{};
  };

  Result<SyncReport> run(const SyncRequest& request, const std::stop_token& stop);
  Result<SyncStatus> current_status();
  /// Whether the last sync left nothing behind: no commit, no edit by hand, and no proposal for the forge.
  Result<bool> has_sent_all(const sync::SyncState& state);
  LastRun last_run() const;
  Result<std::string> proposals_digest();
  /// Whether there is something to push that need not wait for the interval.
  bool has_new_work();
  void sync_if_due();
  void pack();
  void work(const std::stop_token& stop);

  const SyncParts parts_;
  access::AuditLog& audit_;
  RecursiveMutex& history_mutex_;
  const SyncSettings settings_;
  std::optional<sync::Forge> forge_ GUARDED_BY(history_mutex_);

  mutable Mutex mutex_;
  std::condition_variable_any changed_;
  LastRun last_run_ GUARDED_BY(mutex_);
  bool has_ended_ GUARDED_BY(mutex_) = false;
  /// Interrupts the sync or packing that the thread is running.
  std::stop_source abort_;
  std::jthread thread_;
};

/// The commits that this device has offered as pull requests, as last saved. It takes no lock.
std::vector<git::Id> pull_request_commits(const SyncSettings& settings);

}  // namespace memoor
