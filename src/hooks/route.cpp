#include "hooks/route.hpp"

#include "api/requests.hpp"
#include "hooks/dialects.hpp"

namespace memoor::hooks {
namespace {

constexpr size_t kMaxInputBytes = 8 * api::kMebibyte;

struct HookQuery {
  std::string client, event, folder;
  std::optional<int64_t> wait_ms;
};

HookQuery read_query(Fields& fields) {
  return {api::read_text(fields, "as"), api::read_text(fields, "event"), api::read_text(fields, "folder"),
          fields.integer("wait_ms", 0, INT32_MAX)};
}

/// An owner's call acts as the client that it names. If it names none, that is the client with the agent's name, or
/// `local` if there has never been one.
Result<access::Client> acting_client(const Parts& parts, const access::Client& caller, const std::string& named,
                                     Agent agent) {
  if (!caller.is_owner()) {
    if (named.empty() || named == caller.listed_name()) return caller;
    return fail(Code::forbidden, msg("hook.owner_only", "Only an owner may act as another client."),
                msg("hook.leave_out_as", "Leave out `as`."));
  }
  const auto found = parts.registry.named(named.empty() ? name_of(agent) : named);
  const bool is_local = named.empty() && !found && found.error().code == Code::not_found;
  access::Client client =
      TRY(is_local ? parts.clients.local() : found.and_then([&](auto one) { return parts.clients.admit(one); }));
  client.workplace = caller.workplace;
  if (!client.workplace.scope.empty() && client.allows_scope(client.workplace.scope))
    client.default_scope = client.workplace.scope;
  return client;
}

Result<http::Response> handle(const Parts& parts, const api::Call& call) {
  const auto start = std::chrono::steady_clock::now();
  const Agent agent = TRY(find_agent(call.parameters.at("agent")));
  const HookQuery query = TRY(api::parse_request(TRY(http::parse_query(call.request.query)), read_query));
  const bool is_here = call.request.peer == http::Peer::socket;
  HookInput input = TRY(read_input(agent, call.body, query.event, is_here ? Files::here : Files::elsewhere));
  if (!input.event) return http::json_response(write_output(agent, input, {}));

  sessions::AgentEvent& event = *input.event;
  if (event.session.folder.empty()) event.session.folder = query.folder;
  event.is_awaited = [&] {
    const auto waited = std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
    return !call.exchange.stop_token().stop_requested() && waited.count() < query.wait_ms.value_or(INT64_MAX);
  };
  access::Client client = TRY(acting_client(parts, call.caller, query.client, agent));
  if (const auto checkout = is_here ? find_checkout(event.session.folder) : std::nullopt) {
    client = TRY(parts.projects.place(std::move(client), *checkout));
  }
  return http::json_response(write_output(agent, input, TRY(parts.memory.handle(client, event))));
}

}  // namespace

api::Route route(Parts parts) {
  return {.method = "POST",
          .path = "/v1/hooks/{agent}",
          .handle = [parts](const api::Call& call) { return handle(parts, call); },
          .doc = {.name = "run_hook", .summary = "Answer a coding agent's hook", .body = "Object", .reply = "Object"},
          .body_limit = kMaxInputBytes};
}

}  // namespace memoor::hooks
