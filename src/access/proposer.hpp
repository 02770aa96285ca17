#pragma once

#include <algorithm>

#include "access/client.hpp"

namespace memoor::access {

/// The client with a role under which every write waits for the owner's approval.
inline Client as_proposer(Client client) {
  client.role = std::min(client.role, Role::propose);
  return client;
}

}  // namespace memoor::access
