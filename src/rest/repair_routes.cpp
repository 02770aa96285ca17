// The route that repairs a damaged Git history.

#include "api/schema.hpp"
#include "doctor/repair.hpp"
#include "rest/routes.hpp"

namespace memoor::rest {

void add_repair_routes(RouteList& list, const Repair& repair) {
  const auto run = [&](api::Call& call) -> Answer {
    const RepairReport report = TRY(repair.run(call.caller, call.exchange.stop_token()));
    return http::json_response({{"restored", report.restored},
                                {"lost", report.lost},
                                {"rewritten", report.rewritten},
                                {"notes", report.notes},
                                {"notes_keyed", keyed(report.notes)}});
  };
  list.routes.push_back({"POST",
                         "/v1/repair",
                         run,
                         {.name = "repair",
                          .summary = "Make a history that has lost objects whole again, keeping all that is left",
                          .role = Role::owner,
                          .reply = "RepairReport"}});
}

void add_repair_schemas(Json& all) {
  using namespace api::schema;
  all["RepairReport"] = reply({{"restored", count(), "Git objects that were put back exactly."},
                               {"lost", count(), "Git objects that are gone for good."},
                               {"rewritten", count(), "Commits that got a new id."},
                               {"notes", list(text())},
                               {"notes_keyed", list(message())}});
}

}  // namespace memoor::rest
