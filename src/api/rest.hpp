#pragma once

// The REST routes. They translate between HTTP and the service, which holds the rules.

#include "api/metrics.hpp"
#include "api/route.hpp"
#include "memory/service.hpp"

namespace memoor::api {

/// Everything under `/v1`. An owner's status tells `trust_local`.
Routes rest_routes(const Service& service, bool trust_local);

/// `/healthz` and `/metrics`.
Routes monitoring_routes(const Service& service, const Metrics& metrics);

}  // namespace memoor::api
