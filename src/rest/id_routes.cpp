// The routes that complete the start of an id.

#include "api/schema.hpp"
#include "memory/read/id_prefixes.hpp"
#include "rest/routes.hpp"

namespace memoor::rest {

void add_id_routes(RouteList& list, VaultReader& reader) {
  const auto complete_with = [&](auto complete) {
    return [&reader, complete](const JsonCall& call) -> Answer {
      const std::string id = TRY(complete(reader, call.caller, call.id));
      return http::json_response({{"id", id}});
    };
  };
  list.add("GET", "/v1/ids/memory/{prefix...}",
           {.name = "complete_memory_id", .summary = "Complete the start of a memory's id", .reply = "WholeId"},
           complete_with(complete_record_id));
  list.add(
      "GET", "/v1/ids/transaction/{prefix}",
      {.name = "complete_transaction_id", .summary = "Complete the start of a transaction's id", .reply = "WholeId"},
      complete_with(complete_transaction_id));
}

void add_id_schemas(Json& all) { all["WholeId"] = api::schema::reply({{"id", api::schema::text()}}); }

}  // namespace memoor::rest
