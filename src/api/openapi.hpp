#pragma once

#include <string>

#include "api/route.hpp"

namespace memoor::api {

/// `GET /openapi.json`, which reads `routes` on each request. `routes` must outlive the returned route.
Route openapi_route(const Routes& routes, const std::string& public_url);

/// The JSON Schemas of all requests and replies, keyed by the names that routes use for them.
Json schemas();

}  // namespace memoor::api
