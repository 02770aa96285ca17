#pragma once

// Rate limits. Above a limit the reply is 429, with `Retry-After`.

#include "api/route.hpp"
#include "support/mutex.hpp"

namespace memoor::api {

/// Counts requests by the minute, for each caller and for all of them together. For any thread.
class Throttle {
 public:
  Throttle(int64_t per_caller, int64_t overall) : per_caller_(per_caller), overall_(overall) {}

  /// Counts the request, and returns a refusal if it is over a limit, formatted by `route.refuse`.
  std::optional<http::Response> count(const std::string& caller, const Route& route, const http::Request& request);

 private:
  std::optional<std::chrono::seconds> retry_after(const std::string& caller);

  const int64_t per_caller_, overall_;
  Mutex mutex_;
  std::chrono::steady_clock::time_point window_end_ GUARDED_BY(mutex_);
  std::map<std::string, int64_t> counts_ GUARDED_BY(mutex_);
  int64_t total_ GUARDED_BY(mutex_) = 0;
};

/// Which requests count towards the limit of a route.
enum class Counted {
  /// For a route that stores something for a stranger.
  calls,
  /// For a route that takes an unguessable secret. A caller with a valid secret is served even during a flood.
  refusals,
  /// For a route that only describes the server. Its limit is higher, since connected clients ask again.
  lookups,
};

/// Adds a rate limit to a route that anyone may call.
Route throttled(Counted counted, Route route);

}  // namespace memoor::api
