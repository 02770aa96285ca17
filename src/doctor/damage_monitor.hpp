#pragma once

#include <condition_variable>
#include <mutex>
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
  /// After a repair, which has checked for itself.
  void note_whole();

 private:
  using Clock = std::chrono::steady_clock;
  struct Watched {
    Path folder;
    /// Of the objects when they were last checked.
    std::string signature;
    bool is_damaged = false;
  };

  void work(const std::stop_token& stop);
  Result<> look_at(Watched& watched, const std::stop_token& stop);

  Writer& writer_;
  const Clock::time_point started_ = Clock::now();
  mutable std::mutex mutex_;
  mutable std::condition_variable checked_;
  vault::PerRepo<Watched> watched_;
  bool has_checked_ = false;
  /// A check that a repair has overtaken does not count.
  size_t repairs_ = 0;
  std::jthread thread_;
};

}  // namespace memoor
