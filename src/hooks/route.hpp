#pragma once

#include "access/clients.hpp"
#include "api/route.hpp"
#include "memory/project/projects.hpp"
#include "sessions/agent_memory.hpp"

namespace memoor::hooks {

/// They must outlive the route.
struct Parts {
  sessions::AgentMemory& memory;
  Projects& projects;
  access::Registry& registry;
  const access::Clients& clients;
};

/// `POST /v1/hooks/{agent}`, which takes a hook's input and gives its output, both as that agent has them.
api::Route route(Parts parts);

}  // namespace memoor::hooks
