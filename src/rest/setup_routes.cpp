// The route that gives what the owner needs to connect a client by hand.

#include "api/schema.hpp"
#include "api/site.hpp"
#include "memory/context/routing_note.hpp"
#include "rest/routes.hpp"

namespace memoor::rest {

void add_setup_routes(RouteList& list, const api::Site& site) {
  list.add("GET", "/v1/setup",
           {.name = "get_setup",
            .summary = "Give the public address, and the note for a hosted chat",
            .role = Role::owner,
            .query = "SetupQuery",
            .reply = "Setup"},
           [&](const JsonCall& call) -> Answer {
             TRY(require_role(call.caller, Role::owner, "manage clients"));
             const auto read_language = [](Fields& fields) { return fields.choice<Language>("language"); };
             const Language language = TRY(api::parse_request(call.fields, read_language)).value_or(Language::en);
             return http::json_response(
                 {{"public_url", or_null(site.public_url())}, {"routing_note", routing_note(language)}});
           });
}

void add_setup_schemas(Json& all) {
  using namespace api::schema;
  all["SetupQuery"] = request({{"language", choice(kLanguageNames), "Of the note; by default `en`."}});
  all["Setup"] = reply({{"public_url", api::schema::or_null(text())},
                        {"routing_note", text(), "Tells a chat when to use Memoor. It holds no facts."}});
}

}  // namespace memoor::rest
