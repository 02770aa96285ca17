#pragma once

#include <condition_variable>
#include <thread>

#include "sync/round.hpp"

namespace memoor {

/// Runs syncs, on request and by itself, and packs the repositories. Any thread but the writer's may call it.
class Syncer {
 public:
  explicit Syncer(Core& core);
  /// Gives what has not been pushed a few seconds to go.
  ~Syncer();

  Result<SyncReport> run(const sync::Wishes& wishes, const std::stop_token& stop);
  Result<SyncStatus> status();

  sync::HistoryScanner& scanner() { return scanner_; }
  /// After a purge: a sync that halted for what the history held need not wait for its interval.
  void try_again_soon();

  /// Waits for a sync or packing to end, and keeps the next from starting.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> hold() { return std::unique_lock(turn_); }

 private:
  /// What the last sync left.
  struct Last {
    sync::Logbook logbook;
    std::string problem, forge_problem;
  };

  Last last() const;
  Result<std::string> proposals_digest();
  /// Whether there is something to push that need not wait for the interval.
  bool has_new_work();
  void tick();
  void pack();
  void work(const std::stop_token& stop);

  Core& core_;
  sync::HistoryScanner scanner_{core_};
  std::recursive_mutex turn_;
  /// Guarded by `turn_`.
  std::optional<sync::Forge> forge_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Last last_;
  bool has_ended_ = false;
  /// Ends whatever the thread is running.
  std::stop_source abort_;
  std::jthread thread_;
};

}  // namespace memoor
