
#include "cli/commands.hpp"
#include "record/handle.hpp"

namespace memoor::cli {
namespace {

std::string client_route(const Context& context) {
  return "/v1/clients/" + percent_encode(context.arguments.text("NAME"));
}

std::string limits_of(const Json& client) {
  Row limits = {"up to " + cell(client, "privacy")};
  for (const std::string_view name : {"user", "domains", "scopes", "default_scope", "expires_at"}) {
    const std::string value = name == "expires_at" ? time_of(client, name) : cell(client, name);
    if (!value.empty()) limits.push_back(fmt("{} {}", name, value));
  }
  if (member(client, "profile") == false) limits.emplace_back("no profile");
  return join_dots(limits);
}

/// Only the token goes to standard output, so that a script can capture it.
void print_grant(const Json& grant) {
  eprint(describe_client(grant) + " Its token is shown this once:");
  print(cell(grant, "token"));
}

Result<> add_client(const Context& context) {
  Json request = context.arguments.request();
  request["name"] = context.arguments.text("NAME");
  return present(context, TRY(context.connection.post("/v1/clients", request)), print_grant);
}

Result<> update_client(const Context& context) {
  Json request = context.arguments.request();
  std::replace(request.begin(), request.end(), Json(""), Json());
  return present(context, TRY(context.connection.call("PATCH", client_route(context), request)),
                 [](const Json& client) { print(describe_client(client)); });
}

Result<> rotate_client(const Context& context) {
  return present(context, TRY(context.connection.post(client_route(context) + "/rotate")), print_grant);
}

Result<> revoke_client(const Context& context) {
  return present(
      context, TRY(context.connection.call("DELETE", client_route(context), Json::object())),
      [](const Json& client) { print(fmt("Revoked {}. Its token no longer works.", cell(client, "name"))); });
}

Row client_row(const Json& client) {
  const auto expiry = parse_timestamp(text_of(client, "expires_at"));
  const bool expired = expiry && expiry->instant <= now();
  const std::string last_used = day_of(client, "last_used_at");
  const std::string name = cell(client, "name"), author = cell(client, "author");
  return {author == name ? name : fmt("{} (writes as {})", name, author), cell(client, "role"),
          !text_of(client, "revoked_at").empty() ? "revoked"
          : expired                              ? "expired"
                                                 : "active",
          last_used.empty() ? "never" : last_used, limits_of(client)};
}

Result<> list_clients(const Context& context) {
  return present_list(context, "/v1/clients", "clients", "No clients. `memoor client add` makes one.",
                      {"NAME", "ROLE", "TOKEN", "LAST USED", "LIMITS"}, client_row);
}

/// Only the link goes to standard output.
Result<> login(const Context& context) {
  return present(context, TRY(context.connection.post("/v1/sign-in-links")), [](const Json& link) {
    eprint(fmt("This link signs one browser in as the owner, until {}:", time_of(link, "expires_at")));
    print(cell(link, "url"));
  });
}

/// `pause` and `resume` each have the route of their name.
Result<> pause_or_resume(const Context& context) {
  const std::string_view verb = context.arguments.command().name;
  return present(context, TRY(context.connection.post(fmt("/v1/{}", verb))), [&](const Json&) {
    print(verb == "pause" ? "Writes are paused until `memoor resume`. Reading goes on." : "Writes are allowed again.");
  });
}

Row attempt_row(const Json& attempt) {
  return {time_of(attempt, "time"), cell(attempt, "caller"), cell(attempt, "operation"),
          cell(attempt, "result"),  revision_of(attempt),    cell(attempt, "target")};
}

Result<> audit(const Context& context) {
  Json overrides = Json::object();
  if (const auto target = context.arguments.find("--target")) {
    // The target may be a client's name, which a chosen id could start with.
    const std::string id = whole_id(context, IdKind::memory, *target).value_or("");
    if (handle_of(id) != id) overrides["target"] = id;
  }
  return present_list(context, "/v1/audit", "entries", "No attempts.",
                      {"TIME", "CALLER", "OPERATION", "RESULT", "REVISION", "TARGET"}, attempt_row, overrides);
}

}  // namespace

std::string describe_client(const Json& client) {
  const std::string name = cell(client, "name"), author = cell(client, "author");
  return fmt("{} has the role {} ({}).{}", name, cell(client, "role"), limits_of(client),
             author == name ? "" : fmt(" It writes as {}, apart from the revoked client that had its name.", author));
}

std::vector<Option> limit_options() {
  return {
      {"--user", "ID", "Limit it to this user's memories", "user"},
      {"--domains", "NAME,...", "Limit it to these domains", "domains"},
      {"--scopes", "SCOPE,...", "Limit it to these scopes", "scopes"},
      {"--default-scope", "SCOPE", "The scope of a request that names none", "default_scope"},
      {"--privacy", "LEVEL", "The most that it sees: public, internal (the default), sensitive or no-upload",
       "privacy"},
      {"--expires", "WHEN", "A span such as 90d, or a date", "expires"},
  };
}

std::vector<Command> access_commands() {
  std::vector<Option> rights = {
      {"--role", "ROLE", "read, propose (a new client's default), add, write or owner", "role"},
      {"--profile", "on|off", "Whether its chats start with the profile; on by default", "profile"},
  };
  rights.append_range(limit_options());
  return {
      connect_command(),
      disconnect_command(),
      {.name = "client", .summary = "Add, list, update, rotate and revoke clients and their tokens"},
      {.name = "client add",
       .summary = "Make a client, and print its token",
       .operands = {"NAME"},
       .options = rights,
       .examples = "memoor client add editor --role write\n"
                   "memoor client add chat --role propose --scopes user,project:site --expires 90d",
       .run = add_client},
      {.name = "client list", .summary = "List the clients and their rights", .run = list_clients},
      {.name = "client update",
       .summary = "Change a client's rights; an empty value lifts a limit",
       .operands = {"NAME"},
       .options = rights,
       .examples = "memoor client update chat --role add --scopes \"\"",
       .run = update_client},
      {.name = "client rotate",
       .summary = "Replace a client's token, and print the new one",
       .operands = {"NAME"},
       .examples = "memoor client rotate chat",
       .run = rotate_client},
      {.name = "client revoke",
       .summary = "Lock a client out at once",
       .operands = {"NAME"},
       .examples = "memoor client revoke chat",
       .run = revoke_client},
      {.name = "login", .summary = "Print a one-time link that signs a browser in to the web app", .run = login},
      {.name = "pause", .summary = "Refuse all writes until `resume`", .run = pause_or_resume},
      {.name = "resume", .summary = "Allow writes again", .run = pause_or_resume},
      {.name = "audit",
       .summary = "List who tried what, refusals included, newest first",
       .options = {{"--caller", "NAME", "Only this client's attempts", "caller"},
                   {"--target", "ID", "Only attempts on this memory or client", "target"},
                   kLimitOption,
                   kCursorOption,
                   kAllOption},
       .examples = "memoor audit --caller chat",
       .run = audit},
  };
}

}  // namespace memoor::cli
