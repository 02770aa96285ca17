#pragma once

#include <condition_variable>
#include <thread>

#include "memory/write/writer.hpp"

namespace memoor {

/// Checks both repositories for lost objects, at the start and after their objects change. Nothing else would notice
/// while the catalog has all that reads need.
class DamageMonitor {
 public:
  DamageMonitor(Writer& writer, const Path& vault, const Path& private_folder);

  /// Right after a start, `waits` gives the first check a moment to end.
  std::vector<Problem> problems(bool waits) const;
  /// Call this after a repair, which has checked both repositories itself.
  void mark_repaired();

 private:
  using Clock = std::chrono::steady_clock;

  void work(const std::stop_token& stop);
  Result<> check(vault::RepoId repo_id, const std::stop_token& stop);

  Writer& writer_;
  const Clock::time_point started_ = Clock::now();
  const vault::PerRepo<Path> folders_;
  /// The signature of each repository's objects at the last check. Only the thread uses these.
  vault::PerRepo<std::string> signatures_;

  mutable Mutex mutex_;
  mutable std::condition_variable checked_;
  vault::PerRepo<bool> is_damaged_ GUARDED_BY(mutex_) = {};
  bool has_checked_ GUARDED_BY(mutex_) = false;
  /// Counts repairs, so that the result of a check that began before a repair is ignored.
  size_t repairs_ GUARDED_BY(mutex_) = 0;
  std::jthread thread_;
};

}  // namespace memoor
