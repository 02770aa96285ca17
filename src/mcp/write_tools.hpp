#pragma once

// The tools that write, and their receipts. tools.cpp describes them.

#include "mcp/methods.hpp"

namespace memoor::mcp {

Result<Json> run_remember(const Context& context, const Json& request);
Result<Json> run_change(const Context& context, const Json& request);

}  // namespace memoor::mcp
