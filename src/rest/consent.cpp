// The owner's side of OAuth.

#include "api/schema.hpp"
#include "rest/oauth.hpp"

namespace memoor::api {
namespace {

using Answer = Result<http::Response>;

Answer redirect_to(const Result<Callback>& callback, const Site& site) {
  const std::string url = callback_url(TRY(callback), site);
  return http::json_response({{"redirect_to", url}});
}

Answer list_connections(const OAuth& oauth, const Call& call) {
  Json all = Json::array();
  for (const access::Progress& progress : TRY(oauth.connections(call.caller))) all.push_back(to_json(progress));
  return http::json_response({{"connections", std::move(all)}});
}

Route owner_route(std::string method, std::string path, RouteDoc manual, std::function<Answer(const Call&)> handle) {
  manual.role = access::Role::owner;
  auto checked = [handle = std::move(handle), takes_fields = !manual.body.empty()](Call& call) -> Answer {
    if (!takes_fields) TRY(call.refuse_fields());
    return handle(call);
  };
  return {std::move(method), std::move(path), std::move(checked), std::move(manual)};
}

}  // namespace

Routes consent_routes(OAuth oauth, const Site& site) {
  return {
      owner_route(
          "GET", "/v1/authorizations/{id}",
          {.name = "get_authorization", .summary = "Read a request to connect by OAuth", .reply = "Authorization"},
          [=](const Call& call) -> Answer {
            return http::json_response(to_json(TRY(oauth.consent(call.caller, call.parameters.at("id")))));
          }),
      owner_route("POST", "/v1/authorizations/{id}/approve",
                  {.name = "approve_authorization",
                   .summary = "Let it connect, as a new client with any role but `owner`",
                   .body = "NewClient",
                   .reply = "Redirect"},
                  [=, &site](const Call& call) -> Answer {
                    return redirect_to(oauth.approve(call.caller, call.parameters.at("id"), TRY(call.fields())), site);
                  }),
      owner_route("POST", "/v1/authorizations/{id}/deny",
                  {.name = "deny_authorization", .summary = "Turn it down", .reply = "Redirect"},
                  [=, &site](const Call& call) {
                    return redirect_to(oauth.deny(call.caller, call.parameters.at("id")), site);
                  }),
      owner_route("GET", "/v1/connections",
                  {.name = "list_connections",
                   .summary = "Say how far the latest 100 OAuth clients got, newest first",
                   .reply = "Connections"},
                  [=](const Call& call) { return list_connections(oauth, call); }),
  };
}

void add_consent_schemas(Json& all) {
  using namespace schema;
  all["Authorization"] = reply({{"id", text()},
                                {"client_name", text(), "The program's own claim, which proves nothing."},
                                {"redirect_host", text(), "Where an approval is sent."},
                                {"suggested_name", text(), "A name that no client has."},
                                {"expires_at", text()}});
  all["Redirect"] = reply({{"redirect_to", text(), "Where the browser goes next."}});
  all["Connections"] =
      reply({{"connections", list(reply({{"client_name", text()},
                                         {"last_step", choice(access::kStepNames)},
                                         {"at", text()},
                                         {"error", or_null(text()), "The first refusal since that step."}}))}});
}

}  // namespace memoor::api
