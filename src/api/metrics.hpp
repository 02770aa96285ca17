#pragma once

#include "api/route.hpp"
#include "memory/results.hpp"
#include "support/mutex.hpp"

namespace memoor::api {

/// Counts requests by their route's pattern, so that nothing a caller sent becomes a label. Any thread may call it.
class Metrics {
 public:
  /// Reports these routes from the start, at zero, so that their first requests show as a rise.
  void declare(const Routes& routes);

  /// `route` is null if none matched.
  void count(const Route* route, int status, std::chrono::duration<double> time);

  /// In Prometheus's text format.
  std::string report(const VaultStatus& status) const;

 private:
  static constexpr std::array kBucketSeconds = {0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0};

  struct RouteStats {
    std::map<int, size_t> statuses;
    /// How many took no longer than each bound.
    std::array<size_t, kBucketSeconds.size()> buckets{};
    size_t count = 0;
    double seconds = 0;
  };

  mutable Mutex mutex_;
  /// Keyed by the labels of the route.
  std::map<std::string, RouteStats> stats_ GUARDED_BY(mutex_);
};

}  // namespace memoor::api
