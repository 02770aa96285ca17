// The routes that tie repositories to scopes, and that follow agents' own memory folders.

#include "api/checkout_header.hpp"
#include "api/schema.hpp"
#include "importers/memory_follower.hpp"
#include "memory/project/projects.hpp"
#include "rest/routes.hpp"

namespace memoor::rest {
namespace {

Answer respond_with_workplace(const access::Workplace& workplace) {
  return http::json_response({{"scope", or_null(workplace.scope)},
                              {"repository", or_null(workplace.repository)},
                              {"package", or_null(workplace.package)}});
}

Answer list_projects(Projects& projects, const JsonCall& call) {
  Json all = Json::array();
  for (const auto& [checkout, scope] : TRY(projects.list(call.caller))) {
    all.push_back({{"scope", scope}, {"repository", or_null(checkout.repository())}, {"folder", checkout.folder}});
  }
  return http::json_response({{"checkouts", std::move(all)}});
}

Answer move_project(Projects& projects, const JsonCall& call) {
  const std::string scope =
      TRY(api::parse_request(call.fields, [](Fields& fields) { return api::read_scope(fields, "scope"); }));
  const Checkout checkout = TRY(api::read_checkout(call.exchange.request().header(api::kCheckoutHeader).value_or("")));
  TRY(projects.move(call.caller, scope, checkout));
  return respond_with_workplace(TRY(projects.place(call.caller, checkout)).workplace);
}

/// Takes a `client` and a `folder` to follow, or a `file` to read once.
Answer follow(importers::MemoryFollower& follower, const JsonCall& call) {
  const auto [client, folder, file] = TRY(api::parse_request(call.fields, [](Fields& fields) {
    return std::array{api::read_text(fields, "client"), api::read_text(fields, "folder"),
                      api::read_text(fields, "file")};
  }));
  const auto done =
      TRY(file.empty() ? follower.follow(call.caller, client, folder) : follower.read_once(call.caller, file));
  return http::json_response({{"added", done.added}, {"archived", done.archived}, {"problems", done.problems}});
}

}  // namespace

void add_project_routes(RouteList& list, Projects& projects, importers::MemoryFollower& follower) {
  list.add(
      "GET", "/v1/project",
      {.name = "get_project", .summary = "Give the scope of the checkout in `X-Memoor-Checkout`", .reply = "Project"},
      [](const JsonCall& call) { return respond_with_workplace(call.caller.workplace); });
  list.add("POST", "/v1/project",
           {.name = "move_project",
            .summary = "Give a scope to the repository in `X-Memoor-Checkout`",
            .role = Role::owner,
            .body = "ProjectMove",
            .reply = "Project"},
           [&](const JsonCall& call) { return move_project(projects, call); });
  list.add("GET", "/v1/projects",
           {.name = "list_projects", .summary = "List the known checkouts", .role = Role::owner, .reply = "Checkouts"},
           [&](const JsonCall& call) { return list_projects(projects, call); });
  // It names a path on this machine.
  list.add("POST", "/local/follow", {.body = "Object"}, [&](const JsonCall& call) { return follow(follower, call); })
      .socket_only = true;
}

void add_project_schemas(Json& all) {
  using namespace api::schema;
  const Json maybe_text = api::schema::or_null(text());
  all["Project"] = reply({{"scope", maybe_text},
                          {"repository", maybe_text, "Its remote, or else its first commit."},
                          {"package", maybe_text, "The folder of the monorepo's package."}});
  all["ProjectMove"] = request({{"scope", text()}}, {"scope"});
  all["Checkouts"] =
      reply({{"checkouts", list(reply({{"scope", text()}, {"repository", maybe_text}, {"folder", text()}}))}});
}

}  // namespace memoor::rest
