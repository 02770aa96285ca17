#pragma once

// A proxy for chat APIs that adds memories to requests, and saves what the user asks it to.
// See docs/reference/gateway.md.

#include "api/route.hpp"
#include "gateway/options.hpp"
#include "memory/context/chat_memory.hpp"

namespace memoor::gateway {

/// None if the gateway is off. The options must have passed `check_options`, and the parts must outlive the routes.
api::Routes routes(const ChatMemory& memory, access::ReadLog& read_log, const Options& options);

}  // namespace memoor::gateway
