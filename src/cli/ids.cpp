// Naming a memory or a transaction by what the user typed.

#include "cli/commands.hpp"

namespace memoor::cli {

Result<std::string> whole_id(const Context& context, IdKind kind, const std::string& typed) {
  if (typed.empty()) return fail(Code::invalid_request, "The id is empty.");
  const auto reply = context.connection.get(
      fmt("/v1/ids/{}/{}", kind == IdKind::memory ? "memory" : "transaction", percent_encode(typed)));
  if (reply) return text_of(*reply, "id");
  // The command's own route may still know the id, as a purge does that of a rejected proposal.
  if (reply.error().code == Code::not_found) return typed;
  return std::unexpected(reply.error());
}

std::string route_of_memory(std::string_view id) { return "/v1/memory/" + percent_encode(id); }

Result<std::string> memory_route(const Context& context) {
  return whole_id(context, IdKind::memory, context.arguments.text("ID")).transform(route_of_memory);
}

Result<Json> patch_memory(const Context& context, const Json& memory, Json fields) {
  fields["expected_revision"] = member(memory, "revision");
  return context.connection.write("PATCH", route_of_memory(text_of(memory, "id")), fields);
}

}  // namespace memoor::cli
