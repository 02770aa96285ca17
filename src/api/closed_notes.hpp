#pragma once

#include "api/route.hpp"
#include "memory/service.hpp"

namespace memoor::api {

Routes closed_notes_routes(const Service& service);
void add_closed_notes_schemas(Json& all);

}  // namespace memoor::api
