#include "cli/connect/grant.hpp"

#include "cli/reply.hpp"
#include "cli/terminal.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

/// Null if there is none, or it is revoked.
Result<Json> client_named(Connection& connection, const std::string& name) {
  const Json listing = TRY(connection.get("/v1/clients"));
  for (const Json& client : member(listing, "clients")) {
    if (text_of(client, "name") == compose(trim(name)) && member(client, "revoked_at").is_null()) return client;
  }
  return Json();
}

Result<bool> holds_token(const Context& context, const Json& client, const std::string& token) {
  if (!token.starts_with(access::kTokenPrefix)) return false;
  Connection connection(context.arguments, context.settings);
  connection.act_as(token);
  const auto status = connection.get("/v1/status");
  if (!status && status.error().code != Code::unauthorized) return std::unexpected(status.error());
  return status && member(*status, "client") == member(client, "author");
}

Json with_token_state(Json grant, std::string_view token_is) {
  grant["token_is"] = token_is;
  return grant;
}

}  // namespace

Result<Json> grant_for(const Context& context, const std::string& name, const std::string& known) {
  Connection& connection = context.connection;
  Json rights = context.arguments.request();
  Json client = TRY(client_named(connection, name));
  if (parse_name<access::Role>(text_of(rights.contains("role") ? rights : client, "role")) == access::Role::owner) {
    return fail(Code::invalid_request, "An AI client is never an owner, who could approve its own proposals.",
                "Give it --role write at most.");
  }
  if (client.is_null()) {
    rights.emplace("role", "write");
    rights["name"] = name;
    return with_token_state(TRY(connection.post("/v1/clients", rights)), "new");
  }

  const bool rotates = context.arguments.has("--rotate");
  const bool keeps = !rotates && TRY(holds_token(context, client, known));
  if (!keeps && !rotates && !member(client, "last_used_at").is_null()) {
    return fail(Code::already_exists, fmt("The client {} is in use, and its token cannot be shown again.", quote(name)),
                "--rotate replaces its token, which ends the old one. --name makes a second client beside it.");
  }
  const std::string route = "/v1/clients/" + percent_encode(text_of(client, "name"));
  std::replace(rights.begin(), rights.end(), Json(""), Json());
  if (!rights.empty()) client = TRY(connection.call("PATCH", route, rights));
  if (!keeps) return with_token_state(TRY(connection.post(route + "/rotate")), "replaced");
  client["token"] = known;
  return with_token_state(std::move(client), "kept");
}

}  // namespace memoor::cli
