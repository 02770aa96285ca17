#include "rest/route_list.hpp"

namespace memoor::rest {

api::Route& RouteList::add(std::string method, std::string path, api::RouteDoc doc,
                           std::function<Answer(const JsonCall&)> handle) {
  const bool takes_fields = !doc.query.empty() || !doc.body.empty();
  auto read = [handle = std::move(handle), takes_fields](api::Call& call) -> Answer {
    Json fields = TRY(call.fields());
    if (!takes_fields) TRY(Fields(fields).finish());
    return handle({call.caller, std::move(fields), call.parameters.empty() ? "" : call.parameters.begin()->second,
                   std::string(call.request.header("idempotency-key").value_or("")), call.exchange});
  };
  return routes.emplace_back(std::move(method), std::move(path), std::move(read), std::move(doc));
}

api::RouteDoc writing(api::RouteDoc doc) {
  doc.role = std::max(doc.role, Role::propose);
  doc.statuses.push_back(202);
  doc.takes_key = true;
  return doc;
}

Answer respond_to_write(const Result<Receipts>& receipts, int when_applied) {
  if (receipts && receipts->status == TransactionStatus::pending) return respond(receipts, 202);
  return respond(receipts, receipts && receipts->status == TransactionStatus::applied ? when_applied : 200);
}

}  // namespace memoor::rest
