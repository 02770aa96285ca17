#pragma once

#include "api/route.hpp"
#include "server/service.hpp"

namespace memoor::api {

/// `POST /v1/import` and the Markdown export.
Routes transfer_routes(const Service& service);

/// Theirs, and those of the routes that import a file.
void add_transfer_schemas(Json& all);

}  // namespace memoor::api
