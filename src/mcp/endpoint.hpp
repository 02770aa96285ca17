#pragma once

#include "api/route.hpp"
#include "server/service.hpp"

namespace memoor::mcp {

inline constexpr std::string_view kPath = "/mcp";
inline constexpr size_t kMaxMessageBytes = 2 * api::kMebibyte;

/// Names the scope of calls that name none, percent-encoded. It never widens what a client may see.
inline constexpr std::string_view kScopeHeader = "X-Memoor-Scope";

/// MCP over Streamable HTTP, with no sessions or streams. The service must outlive the route.
api::Route route(const Service& service);

}  // namespace memoor::mcp
