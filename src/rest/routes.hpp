#pragma once

// The REST routes. Each only translates between HTTP and a typed request. The parts must outlive the routes.

#include "rest/route_list.hpp"

namespace memoor {

class BulkWrites;
class ClosedNotes;
class Conflicts;
class Controls;
class Decisions;
class Graph;
class Inbox;
class StatusReporter;
class TransactionLog;
namespace api {
class Metrics;
}

namespace rest {

void add_read_routes(RouteList& list, const Reads& reads, const Recaller& recaller, const Graph& graph);
void add_write_routes(RouteList& list, const Writes& writes, const BulkWrites& bulk);
void add_transaction_routes(RouteList& list, const TransactionLog& log, const Decisions& decisions, const Inbox& inbox);
void add_conflict_routes(RouteList& list, const Conflicts& conflicts);
void add_closed_routes(RouteList& list, const ClosedNotes& notes);
void add_closed_notes_schemas(Json& all);

struct StatusExtras {
  std::function<std::vector<Problem>(const access::Client&)> problems;
  std::function<Result<Json>(const access::Client&)> sync;
  bool trust_local = false;
};
void add_status_routes(RouteList& list, const StatusReporter& reporter, const api::Metrics& metrics,
                       StatusExtras extras);
void add_control_routes(RouteList& list, const Controls& controls, const StatusReporter& reporter);

}  // namespace rest

}  // namespace memoor
