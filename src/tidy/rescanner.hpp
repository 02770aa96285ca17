#pragma once

#include <functional>
#include <thread>

#include "support/error.hpp"
#include "support/mutex.hpp"

namespace memoor::tidy {

/// Runs scans in the background for callers that poll. After a slow scan it rests, so that polling a vault that keeps
/// changing takes about a tenth of one core. Any thread may call it.
class Rescanner {
 public:
  using Scan = std::function<Result<>(const std::stop_token&)>;
  explicit Rescanner(Scan scan) : scan_(std::move(scan)) {}

  /// Starts a scan unless one is running or it is resting, and waits briefly for it. Fails if the last one did.
  Result<> request();

 private:
  void run(const std::stop_token& stop);

  const Scan scan_;
  Mutex mutex_;
  std::condition_variable_any ended_;
  bool is_running_ GUARDED_BY(mutex_) = false;
  std::chrono::steady_clock::time_point rests_until_ GUARDED_BY(mutex_);
  Result<> outcome_ GUARDED_BY(mutex_);
  std::jthread thread_;
};

}  // namespace memoor::tidy
