#pragma once

#include "api/route.hpp"

namespace memoor::api {

/// `GET /openapi.json`. Each request reads `routes`, which must outlive the returned route, and calls `schemas` for the
/// JSON Schemas of all requests and replies, keyed by the names that the routes use.
Route openapi_route(const Routes& routes, const std::string& public_url, std::function<Json()> schemas);

}  // namespace memoor::api
