#include "rest/repair.hpp"

#include "api/schema.hpp"
#include "doctor/repair.hpp"

namespace memoor::api {

Route repair_route(const Service& service) {
  const auto run = [repair = service.repair()](Call& call) -> Result<http::Response> {
    return http::json_response(to_json(TRY(repair.run(call.caller, call.exchange.stop_token()))));
  };
  return {"POST",
          "/v1/repair",
          run,
          {.name = "repair",
           .summary = "Make a history that has lost objects whole again, keeping all that is left",
           .role = access::Role::owner,
           .reply = "RepairReport"}};
}

void add_repair_schemas(Json& all) {
  using namespace schema;
  all["RepairReport"] = reply({{"restored", count(), "Git objects that were put back exactly."},
                               {"lost", count(), "Git objects that are gone for good."},
                               {"rewritten", count(), "Commits that got a new id."},
                               {"notes", list(text())}});
}

}  // namespace memoor::api
