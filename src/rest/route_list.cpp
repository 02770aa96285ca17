#include "rest/route_list.hpp"

#include "api/given_ids.hpp"

namespace memoor::rest {
namespace {

using access::ReadKind;

ReadKind kind_of_read(const api::RouteDoc& doc) {
  if (doc.takes_key) return ReadKind::receipt;
  if (doc.name == "get_context") return ReadKind::pack;
  if (doc.name == "get_profile") return ReadKind::profile;
  if (doc.name == "recall" || doc.name.starts_with("search_")) return ReadKind::search;
  return doc.name.starts_with("list_") ? ReadKind::list : ReadKind::fetch;
}

void log_read(access::ReadLog& log, const access::Client& caller, ReadKind kind, const Answer& answer) {
  // A pack is made for a model, whoever asks for it.
  if (is_in_person(caller) && kind != ReadKind::pack) return;
  log.add(caller, kind,
          answer ? api::ids_given_in(answer->json) : api::ids_given_in(to_json(with_details(answer.error()))));
}

}  // namespace

bool is_in_person(const access::Client& caller) {
  return !caller.sign_in.empty() || caller.name == access::local_owner().name;
}

api::Route& RouteList::add(std::string method, std::string path, api::RouteDoc doc,
                           std::function<Answer(const JsonCall&)> handle) {
  const bool takes_fields = !doc.query.empty() || !doc.body.empty();
  auto read = [handle = std::move(handle), takes_fields, kind = kind_of_read(doc),
               &log = read_log](api::Call& call) -> Answer {
    Json fields = TRY(call.fields());
    if (!takes_fields) TRY(Fields(fields).finish());
    Answer answer =
        handle({call.caller, std::move(fields), call.parameters.empty() ? "" : call.parameters.begin()->second,
                std::string(call.request.header("idempotency-key").value_or("")), call.exchange});
    log_read(log, call.caller, kind, answer);
    return answer;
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
