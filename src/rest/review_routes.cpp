// The routes for transactions, the owner's decisions on them, and conflicts.

#include "inbox/inbox.hpp"
#include "memory/review/conflicts.hpp"
#include "memory/review/decisions.hpp"
#include "memory/review/transaction_log.hpp"
#include "record/field_changes.hpp"
#include "record/transaction.hpp"
#include "rest/routes.hpp"

namespace memoor::rest {
namespace {

TransactionListRequest read_transaction_list(Fields& fields) {
  TransactionListRequest request{fields.choice<TransactionStatus>("status")};
  if (request.status == TransactionStatus::preview)
    fields.reject("status", msg("expected.transaction_status", "`applied`, `pending` or `rejected`"));
  request.page = api::read_page(fields);
  request.max_results = fields.integer("max_results", 1, INT32_MAX).value_or(INT32_MAX);
  return request;
}

Result<std::map<std::string, std::string>> read_edits(const Json* edits) {
  std::map<std::string, std::string> texts;
  if (edits == nullptr) return texts;
  if (!edits->is_array())
    return fail(Code::invalid_request, msg("review.edits_not_a_list", "`edits` must be a list of `{{id, content}}`."));
  for (const Json& edit : *edits) {
    Fields fields(edit);
    const auto id = fields.text("id"), content = fields.text("content");
    TRY(fields.finish());
    if (!id || !content)
      return fail(Code::invalid_request, msg("review.incomplete_edit", "Each of `edits` needs `id` and `content`."));
    texts[*id] = TRY(read_content("content", *content));
  }
  return texts;
}

std::string read_expected_revision(Fields& fields) {
  std::string revision = api::read_text(fields, "expected_revision");
  if (!revision.empty() && !is_revision(revision))
    fields.reject("expected_revision", msg("expected.revision", "7 to 64 hex digits"));
  return revision;
}

Result<std::vector<Replacement>> read_replacements(const Json* list) {
  std::vector<Replacement> replacements;
  if (list == nullptr) return replacements;
  if (!list->is_array())
    return fail(Code::invalid_request, msg("field.not_a_list", "`{}` must be a list.", "replacements"));
  for (const Json& item : *list) {
    Fields fields(item);
    replacements.push_back(
        {api::read_text(fields, "old_id"), api::read_text(fields, "new_id"), read_expected_revision(fields)});
    TRY(fields.finish());
    if (replacements.back().old_id.empty())
      return fail(Code::invalid_request, msg("review.no_old_id", "Each of `replacements` needs `old_id`."));
  }
  return replacements;
}

enum class Verb { approve, reject, undo };

Result<DecisionRequest> parse_decision(const JsonCall& call, Verb verb) {
  Fields fields(api::or_empty(call.fields));
  DecisionRequest request;
  api::read_write_options(fields, call.fields, "", verb == Verb::undo ? call.key : "", request, verb != Verb::reject);
  if (verb == Verb::approve) {
    request.edits = TRY(read_edits(fields.json("edits")));
    request.skip = fields.list("skip").value_or(request.skip);
    request.replacements = TRY(read_replacements(fields.json("replacements")));
    request.expected_revision = read_expected_revision(fields);
  }
  if (verb == Verb::undo) request.partial = fields.flag("partial").value_or(false);
  TRY(fields.finish());
  TRY(check_line("Idempotency-Key", request.key, kMaxNameBytes));
  return request;
}

Result<ResolveRequest> parse_resolution(const JsonCall& call) {
  return api::parse_request(call.fields, [&](Fields& fields) {
    ResolveRequest request;
    request.ids = fields.list("ids").value_or(request.ids);
    request.keep = api::read_text(fields, "keep");
    if (const auto revisions = fields.list("expected_revisions")) {
      if (revisions->size() != 2 || !std::ranges::all_of(*revisions, is_revision)) {
        fields.reject("expected_revisions",
                      msg("expected.revisions", "the `revision` of each of the two `ids`, in their order"));
      }
      request.expected_revisions = *revisions;
    }
    api::read_write_options(fields, call.fields, "resolve", call.key, request);
    return request;
  });
}

}  // namespace

void add_transaction_routes(RouteList& list, const TransactionLog& log, const Decisions& decisions,
                            const Inbox& inbox) {
  list.add("GET", "/v1/transactions",
           {.name = "list_transactions",
            .summary = "List the caller's transactions, or all for an owner, newest first",
            .query = "TransactionQuery",
            .reply = "Transactions"},
           [&](const JsonCall& call) -> Answer {
             const auto request = TRY(api::parse_request(call.fields, read_transaction_list));
             if (call.caller.is_owner()) inbox.await_next_poll();
             return respond("transactions", log.list(call.caller, request));
           });
  list.add("GET", "/v1/transactions/{id}",
           {.name = "get_transaction", .summary = "Read one transaction, with its diff", .reply = "TransactionSummary"},
           [&](const JsonCall& call) { return respond(log.get(call.caller, call.id)); });
  const auto decision = [&](Verb verb, const std::string& name, const char* summary, const char* body, auto decide) {
    api::RouteDoc doc{
        .name = name + "_transaction", .summary = summary, .role = Role::owner, .body = body, .reply = "Result"};
    doc.takes_key = verb == Verb::undo;
    list.add("POST", "/v1/transactions/{id}/" + name, std::move(doc), [&decisions, verb, decide](const JsonCall& call) {
      return respond((decisions.*decide)(call.caller, call.id, parse_decision(call, verb)));
    });
  };
  decision(Verb::approve, "approve", "Apply a pending transaction, as it was shown or reworded", "Approval",
           &Decisions::approve);
  decision(Verb::reject, "reject", "Turn a pending transaction down", "Decision", &Decisions::reject);
  decision(Verb::undo, "undo", "Reverse an applied transaction, or take back a rejection", "Undo", &Decisions::undo);
}

void add_conflict_routes(RouteList& list, const Conflicts& conflicts) {
  list.add("GET", "/v1/conflicts",
           {.name = "list_conflicts",
            .summary = "List the pairs of memories that seem to clash",
            .query = "Page",
            .reply = "Conflicts"},
           [&](const JsonCall& call) -> Answer {
             return respond("conflicts",
                            conflicts.list(call.caller, TRY(api::parse_request(call.fields, api::read_page))));
           });
  list.add("GET", "/v1/conflicts/count",
           {.name = "count_conflicts",
            .summary = "Count the pairs of memories that seem to clash",
            .role = Role::owner,
            .reply = "ConflictCount"},
           [&](const JsonCall& call) -> Answer {
             const size_t count = TRY(conflicts.count(call.caller));
             return http::json_response({{"count", count}});
           });
  list.add(
      "POST", "/v1/conflicts/resolve",
      writing({.name = "resolve_conflict",
               .summary = "Keep one of two clashing memories, or both",
               .body = "Resolution",
               .reply = "Result"}),
      [&](const JsonCall& call) { return respond_to_write(conflicts.resolve(call.caller, parse_resolution(call))); });
}

}  // namespace memoor::rest
