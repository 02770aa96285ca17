#pragma once

#include "access/clients.hpp"
#include "support/json.hpp"

namespace memoor::rest {

/// The body that adds a client, directly or by approving an OAuth request.
Result<access::NewClient> parse_new_client(const Json& body);

}  // namespace memoor::rest
