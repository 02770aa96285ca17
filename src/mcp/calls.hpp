#pragma once

// Carries out each tool, and words its result for the model. A tool also accepts the arguments of its REST route that
// it does not declare.

#include "mcp/methods.hpp"

namespace memoor::mcp::calls {

Result<Json> search(const Context& context, const Json& request);
Result<Json> fetch(const Context& context, const Json& request);
Result<Json> history(const Context& context, const Json& request);
Result<Json> list_domains(const Context& context, const Json& request);
Result<Json> remember(const Context& context, const Json& request);
Result<Json> change(const Context& context, const Json& request);

/// What a model is told when a call to this tool fails: `{error: {code, message, hint}, next}`, and after a conflict
/// the `current` record.
Json failure(std::string_view tool, const Error& error);

}  // namespace memoor::mcp::calls
