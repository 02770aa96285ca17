#pragma once

// The most that a client which connects by OAuth can be given: at consent, and at every change after it.

#include <set>

#include "memory/core.hpp"

namespace memoor {

/// Refuses the role `owner` and the ceiling `no-upload`.
Result<> check_oauth_rights(const access::Client& client);

/// The names of the clients whose token is an OAuth grant's. The caller holds the mutex of `core.oauth`.
Result<std::set<std::string>> oauth_clients(Core& core);

/// Lowers the stored rights that `check_oauth_rights` would refuse. It runs before any request is served.
Result<> cap_oauth_clients(Core& core);

}  // namespace memoor
