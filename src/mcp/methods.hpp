#pragma once

// MCP's methods. Nothing is kept from one message to the next. In each, `params` is an object or null.

#include "mcp/endpoint.hpp"
#include "mcp/rpc.hpp"

namespace memoor::mcp {

/// What a method needs to answer one message.
struct Context : Parts {
  access::Client caller;
  /// The idempotency key of a write. May be empty.
  std::string key;
  /// The address of the web app, for citations. Empty for a client on the private socket.
  std::string web_app;
};

/// The two kinds of MCP revision. They differ in a few methods, and in the members around a result.
enum class Protocol { handshake, stateless };

Answer answer(const Context& context, Protocol protocol, std::string_view method, const Json& params);

/// Tells a model how to use the memory. Some clients cut it at 2,000 bytes, and the first 512 hold what matters most.
std::string instructions(const access::Client& caller);
Answer list_prompts(const Context& context, const Json& params);
Answer get_prompt(const Context& context, const Json& params);

/// Lists only the tools that the caller's role can use. The service refuses calls to the others.
Answer list_tools(const Context& context, const Json& params);
/// If the tool fails, the result has `isError` set, and its text tells the model what to call next.
Answer call_tool(const Context& context, const Json& params);

/// The `profile` tool's result, which the resource of that name has too.
Result<Json> run_profile(const Context& context, const Json& request);

Result<Json> run_search_sessions(const Context& context, const Json& request);

/// The profile, the vault's two guides and its newest records. Clients read every page of this list when they connect,
/// so it has only one page. The template reaches the other records.
Answer list_resources(const Context& context, const Json& params);
Answer list_templates(const Context& context, const Json& params);
Answer read_resource(const Context& context, const Json& params);

}  // namespace memoor::mcp
