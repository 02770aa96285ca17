#pragma once

// The routes of tidying and of the graph.

#include "api/route.hpp"
#include "server/service.hpp"

namespace memoor::api {

Routes tidy_routes(const Service& service);
void add_tidy_schemas(Json& all);

}  // namespace memoor::api
