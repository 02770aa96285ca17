// The routes that change memories.

#include "access/proposer.hpp"
#include "memory/write/bulk_writes.hpp"
#include "rest/routes.hpp"

namespace memoor::rest {
namespace {

/// Room for a full list of transactions with a page of text in each.
constexpr size_t kListLimit = 16 * api::kMebibyte;

Result<ArchiveRequest> parse_archive(const JsonCall& call) {
  return api::parse_request(call.fields, [&](Fields& fields) {
    ArchiveRequest request;
    request.filter = api::read_filter(fields);
    request.status = fields.choice<Status>("status");
    request.tag = api::read_text(fields, "tag");
    request.source = api::read_text(fields, "source");
    request.before = fields.timestamp("before").transform([](Timestamp time) { return time.instant; });
    request.include_pinned = fields.flag("include_pinned").value_or(false);
    api::read_write_options(fields, call.fields, "archive", call.key, request);
    // A script's unset variable must not widen what is archived.
    for (const char* name : {"scope", "domain", "tag", "client", "source", "user_id"}) {
      const Json* value = fields.json(name);
      if (value != nullptr && value->is_string() && api::read_text(fields, name).empty())
        fields.reject(name, msg("expected.filled_in", "filled in or left out"));
    }
    return request;
  });
}

Result<ScopeMergeRequest> parse_scope_merge(const JsonCall& call) {
  return api::parse_request(call.fields, [&](Fields& fields) {
    ScopeMergeRequest request;
    request.from = api::read_scope(fields, "from");
    request.into = api::read_scope(fields, "into");
    api::read_write_options(fields, call.fields, "merge", call.key, request);
    return request;
  });
}

}  // namespace

void add_write_routes(RouteList& list, const Writes& writes, const BulkWrites& bulk) {
  const auto submit = [&](Form form, int when_applied = 200) {
    return [&writes, form, when_applied](const JsonCall& call) {
      return respond_to_write(api::submit(writes, call.caller, {form, call.id, call.key}, call.fields), when_applied);
    };
  };
  list.add("POST", "/v1/memory",
           writing({.name = "add_memory",
                    .summary = "Save a memory",
                    .body = "NewMemory",
                    .reply = "Receipt",
                    .statuses = {201, 200}}),
           submit(Form::memory, 201));
  list.add("POST", "/v1/memory/batch",
           writing({.name = "add_memories",
                    .summary = "Save many memories in one commit",
                    .body = "Batch",
                    .reply = "Receipts",
                    .statuses = {201, 200}}),
           submit(Form::batch, 201))
      .body_limit = kListLimit;
  list.add(
      "PATCH", "/v1/memory/{id...}",
      writing({.name = "update_memory", .summary = "Correct a memory in place", .body = "Patch", .reply = "Receipt"}),
      submit(Form::patch));
  list.add("DELETE", "/v1/memory/{id...}",
           writing({.name = "archive_memory", .summary = "Archive a memory", .query = "Removal", .reply = "Receipt"}),
           submit(Form::removal));
  list.add("POST", "/v1/transactions",
           writing({.name = "submit_transaction",
                    .summary = "Submit a transaction, or a list that lands whole",
                    .body = "Submission",
                    .reply = "Result"}),
           submit(Form::transaction))
      .body_limit = kListLimit;
  list.add("POST", "/v1/proposals",
           writing({.name = "propose_transaction",
                    .summary = "Submit a transaction or a list for approval, whatever the caller's role",
                    .body = "Submission",
                    .reply = "Result"}),
           [&](const JsonCall& call) {
             const access::Client proposer = access::as_proposer(call.caller);
             return respond_to_write(api::submit(writes, proposer, {Form::transaction, "", call.key}, call.fields));
           })
      .body_limit = kListLimit;
  list.add(
      "POST", "/v1/bulk/archive",
      writing({.name = "archive_matching",
               .summary = "Archive all that match a filter, as one transaction",
               .role = Role::write,
               .body = "BulkArchive",
               .reply = "Receipts"}),
      [&](const JsonCall& call) { return respond_to_write(bulk.archive_matching(call.caller, parse_archive(call))); });
  list.add(
      "POST", "/v1/bulk/merge-scopes",
      writing({.name = "merge_scopes",
               .summary = "Move one scope's records into another, as one transaction",
               .role = Role::write,
               .body = "ScopeMerge",
               .reply = "Receipts"}),
      [&](const JsonCall& call) { return respond_to_write(bulk.merge_scopes(call.caller, parse_scope_merge(call))); });
}

}  // namespace memoor::rest
