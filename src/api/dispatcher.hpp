#pragma once

#include "api/gate.hpp"
#include "api/metrics.hpp"
#include "api/throttle.hpp"
#include "memory/project/checkout.hpp"

namespace memoor::api {

struct RouteMatch;

/// Finds the route of each HTTP request, and runs the steps that all routes share: the gate, CORS, the rate limit,
/// reading the body, finding the caller's project, formatting a refusal, and metrics. Any thread may call it.
class Dispatcher {
 public:
  /// `Projects::place`.
  using PlaceCaller = std::function<Result<access::Client>(access::Client, const Checkout&)>;

  /// `routes` must be complete, and must not change afterwards. For `rate_limit`, see `ListenOptions`.
  Dispatcher(const Gate& gate, const Site& site, Metrics& metrics, const Routes& routes, int64_t rate_limit,
             PlaceCaller place);

  /// An `http::Handler`. Returns an error only if the reply had already begun to stream.
  Result<http::Response> serve(http::Exchange& exchange);

 private:
  Result<http::Response> dispatch(http::Exchange& exchange, const RouteMatch& match);
  http::Response refuse(const http::Request& request, const RouteMatch& match, const Error& error) const;

  const Gate& gate_;
  const Site& site_;
  Metrics& metrics_;
  const Routes& routes_;
  Throttle throttle_;
  PlaceCaller place_;
};

}  // namespace memoor::api
