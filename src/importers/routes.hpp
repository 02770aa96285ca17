#pragma once

#include "api/route.hpp"
#include "server/service.hpp"

namespace memoor::importers {

/// The routes by which the server itself reads a file, for callers such as the web app that cannot.
api::Routes routes(const Service& service);

}  // namespace memoor::importers
