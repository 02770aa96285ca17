#pragma once

#include "api/route.hpp"
#include "server/service.hpp"

namespace memoor::api {

Route sync_route(const Service& service);
void add_sync_schemas(Json& all);

}  // namespace memoor::api
