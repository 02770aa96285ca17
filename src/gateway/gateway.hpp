#pragma once

// A proxy for chat APIs that adds memories to requests, and saves what the user asks it to.
// See docs/reference/gateway.md.

#include "api/route.hpp"
#include "gateway/options.hpp"
#include "server/service.hpp"

namespace memoor::gateway {

/// The routes to serve, which must not outlive the service. None if the gateway is off; what it kept in earlier runs
/// and is past its retention is erased all the same.
Result<api::Routes> routes(const Service& service, const ServiceOptions& service_options, const Options& options);

}  // namespace memoor::gateway
