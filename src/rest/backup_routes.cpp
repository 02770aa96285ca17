// The route by which `memoor backup` gets a consistent copy of the home.

#include "backup/snapshots.hpp"
#include "rest/routes.hpp"

namespace memoor::rest {

void add_backup_routes(RouteList& list, const backup::Snapshots& snapshots) {
  const auto take = [&](const JsonCall& call) -> Answer {
    TRY(snapshots.take(call.caller, call.exchange.stop_token()));
    return http::json_response(Json::object());
  };
  list.add("POST", "/local/snapshot", {}, take).socket_only = true;
}

}  // namespace memoor::rest
