#pragma once

#include "mcp/context.hpp"
#include "mcp/rpc.hpp"

namespace memoor::mcp {

/// Lists only the tools that the caller's role can use. The service refuses calls to the others.
Answer list_tools(const Context& context, const Json& params);

/// If the tool fails, the result has `isError` set, and its text tells the model what to call next.
Answer call_tool(const Context& context, const Json& params);

}  // namespace memoor::mcp
