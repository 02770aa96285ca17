#pragma once

#include "api/route.hpp"
#include "server/service.hpp"

namespace memoor::api {

Route repair_route(const Service& service);
void add_repair_schemas(Json& all);

}  // namespace memoor::api
