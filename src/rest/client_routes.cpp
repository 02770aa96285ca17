// The routes that manage clients and read the audit log.

#include "memory/listing.hpp"
#include "rest/client_requests.hpp"
#include "rest/routes.hpp"
#include "support/text.hpp"

// `respond` finds these by argument-dependent lookup.
namespace memoor::access {

static Json to_json(const Client& client) {
  const auto time_or_null = [](std::optional<Instant> time) { return time ? Json(format_instant(*time)) : Json(); };
  return {{"name", client.listed_name()},
          {"author", client.name},
          {"oauth", client.by_oauth},
          {"role", name_of(client.role)},
          {"user", or_null(client.user)},
          {"domains", client.domains},
          {"scopes", client.scopes},
          {"default_scope", or_null(client.default_scope)},
          {"privacy", name_of(client.privacy)},
          {"profile", client.gets_profile},
          {"expires_at", time_or_null(client.expires_at)},
          {"created_at", time_or_null(client.created_at)},
          {"last_used_at", time_or_null(client.last_used_at)},
          {"revoked_at", time_or_null(client.revoked_at)}};
}

static Json to_json(const ClientWithToken& issued) {
  Json json = to_json(issued.client);
  json["token"] = issued.token;
  return json;
}

static Json to_json(const Attempt& attempt) {
  return {{"time", format_instant(attempt.time)},
          {"caller", attempt.caller},
          {"operation", attempt.operation},
          {"target", attempt.target},
          {"result", attempt.result},
          {"transaction_id", attempt.transaction_id},
          {"revision", attempt.revision}};
}

}  // namespace memoor::access

namespace memoor::rest {
namespace {

/// `fields` reads `body`. It does not tell null from missing, and here null lifts a limit.
access::ClientLimits read_client_limits(Fields& fields, const Json& body) {
  access::ClientLimits limits{.role = fields.choice<Role>("role")};
  const auto set = [&](auto& limit, const char* name, auto value) {
    if (body.contains(name)) limit.emplace(std::move(value));
  };
  const auto user = fields.text("user");
  set(limits.user, "user", user);
  set(limits.domains, "domains", fields.list("domains"));
  set(limits.scopes, "scopes", fields.list("scopes"));
  set(limits.default_scope, "default_scope", fields.text("default_scope"));
  set(limits.privacy, "privacy", fields.choice<Privacy>("privacy"));
  set(limits.profile, "profile", fields.flag("profile"));
  std::optional<std::string> expires;
  if (const Json* value = fields.json("expires"))
    expires = value->is_string() ? value->get<std::string>() : dump(*value);
  set(limits.expires, "expires", expires);
  if (user && trim(*user).empty()) fields.reject("user", msg("expected.user", "a user's id, or null for any"));
  return limits;
}

Result<access::ClientLimits> parse_client_limits(const Json& body) {
  return api::parse_request(body, [&](Fields& fields) { return read_client_limits(fields, body); });
}

/// Asks for one attempt more than the page holds, to learn whether there is a next page.
access::AuditLog::Search read_audit_search(Fields& fields) {
  const auto filter = [&](const char* name) {
    const std::string text = api::read_text(fields, name);
    return text.empty() ? std::nullopt : std::optional(text);
  };
  const size_t page_size = fields.integer("limit", 1, 1'000).value_or(PageRequest().limit);
  access::AuditLog::Search search{.caller = filter("caller"), .target = filter("target"), .limit = page_size + 1};
  const auto cursor = parse_cursor(api::read_text(fields, "cursor"));
  if (!cursor) fields.reject("cursor", msg("expected.cursor", "the `next_cursor` of an earlier reply"));
  if (const auto position = cursor.value_or(std::nullopt)) search.before = position->first;
  return search;
}

Result<Listing<access::Attempt>> list_attempts(access::AuditLog& audit, const JsonCall& call) {
  const auto search = api::parse_request(call.fields, read_audit_search);
  Listing<access::Attempt> page;
  page.items = TRY(audit.find(call.caller, search));
  if (page.items.size() == search->limit) {
    page.items.pop_back();
    page.next_cursor = format_cursor({page.items.back().number, 0});
  }
  return page;
}

}  // namespace

Result<access::NewClient> parse_new_client(const Json& body) {
  return api::parse_request(body, [&](Fields& fields) {
    return access::NewClient{fields.text("name").value_or(""), read_client_limits(fields, body)};
  });
}

void add_client_routes(RouteList& list, const access::Clients& clients, access::AuditLog& audit) {
  list.add("GET", "/v1/clients",
           {.name = "list_clients", .summary = "List the clients", .role = Role::owner, .reply = "Clients"},
           [&](const JsonCall& call) { return respond("clients", clients.list(call.caller)); });
  list.add("POST", "/v1/clients",
           {.name = "add_client",
            .summary = "Make a client and its token",
            .role = Role::owner,
            .body = "NewClient",
            .reply = "Grant",
            .statuses = {201}},
           [&](const JsonCall& call) { return respond(clients.add(call.caller, parse_new_client(call.fields)), 201); });
  list.add("PATCH", "/v1/clients/{name}",
           {.name = "update_client",
            .summary = "Change a client's role or limits",
            .role = Role::owner,
            .body = "ClientLimits",
            .reply = "Client"},
           [&](const JsonCall& call) {
             return respond(clients.update(call.caller, call.id, parse_client_limits(call.fields)));
           });
  list.add("DELETE", "/v1/clients/{name}",
           {.name = "revoke_client", .summary = "Lock a client out at once", .role = Role::owner, .reply = "Client"},
           [&](const JsonCall& call) { return respond(clients.revoke(call.caller, call.id)); });
  list.add("POST", "/v1/clients/{name}/rotate",
           {.name = "rotate_client", .summary = "Replace a client's token", .role = Role::owner, .reply = "Grant"},
           [&](const JsonCall& call) { return respond(clients.rotate(call.caller, call.id)); });
  list.add("GET", "/v1/audit",
           {.name = "list_audit",
            .summary = "List attempts, applied or not, newest first",
            .role = Role::owner,
            .query = "AuditQuery",
            .reply = "Audit"},
           [&](const JsonCall& call) { return respond("entries", list_attempts(audit, call)); });
}

}  // namespace memoor::rest
