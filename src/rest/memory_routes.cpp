#include "rest/memory_routes.hpp"

#include "memory/read/graph.hpp"
#include "purge/purge.hpp"
#include "support/fields.hpp"
#include "support/json.hpp"
#include "sync/sync.hpp"
#include "transfer/transfer.hpp"

namespace memoor::api {
namespace {

using access::Role;
using Answer = Result<http::Response>;

/// Room for a full list of transactions with a page of text in each.
constexpr size_t kListLimit = 16 * kMebibyte;
constexpr int kExportPage = 500;

/// A call whose JSON has been read.
struct Asked {
  const access::Client& caller;
  Json fields;
  /// The path's parameter, if it has one.
  std::string id;
  /// `Idempotency-Key`.
  std::string key;
  http::Exchange& exchange;
};

class Table {
 public:
  using Handle = std::function<Answer(const Asked&)>;

  Route& add(std::string method, std::string path, RouteDoc manual, Handle handle) {
    // Where the manual names no fields the service is given none, so it cannot refuse stray ones.
    const bool takes_fields = !manual.query.empty() || !manual.body.empty();
    auto read = [handle = std::move(handle), takes_fields](Call& call) -> Answer {
      const Asked asked{call.caller, TRY(call.fields()), call.parameters.empty() ? "" : call.parameters.begin()->second,
                        std::string(call.request.header("idempotency-key").value_or("")), call.exchange};
      if (!takes_fields) TRY(Fields(asked.fields).finish());
      return handle(asked);
    };
    return routes.emplace_back(std::move(method), std::move(path), std::move(read), std::move(manual));
  }

  Routes routes;
};

template <class T>
Answer respond(const Result<T>& result, int status = 200) {
  if (!result) return std::unexpected(result.error());
  return http::json_response(to_json(*result), status);
}

template <class T>
Json named_list(const char* name, const std::vector<T>& items) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(to_json(item));
  return {{name, std::move(list)}};
}

template <class T>
Answer respond(const char* name, const Result<std::vector<T>>& items) {
  if (!items) return std::unexpected(items.error());
  return http::json_response(named_list(name, *items));
}

template <class T>
Answer respond(const char* name, const Result<Listing<T>>& page) {
  if (!page) return std::unexpected(page.error());
  Json body = named_list(name, page->items);
  body["next_cursor"] = page->next_cursor.empty() ? Json() : Json(page->next_cursor);
  return http::json_response(body);
}

Answer receipt(const Result<Receipts>& receipts, int when_applied = 200) {
  if (receipts && receipts->status == TransactionStatus::pending) return respond(receipts, 202);
  return respond(receipts, receipts && receipts->status == TransactionStatus::applied ? when_applied : 200);
}

/// The manual of a route that writes, and so may end in a proposal.
RouteDoc writing(RouteDoc manual) {
  manual.role = std::max(manual.role, Role::propose);
  manual.statuses.push_back(202);
  manual.takes_key = true;
  return manual;
}

Answer export_memories(const Reads& reads, const Asked& asked) {
  Fields filters(asked.fields);
  for (const char* name : {"scope", "domain", "status", "user_id", "client", "kind", "pinned", "privacy"}) {
    filters.json(name);
  }
  TRY(filters.finish());
  Json request = asked.fields;
  request.emplace("status", "all");
  request["limit"] = kExportPage;
  auto page = TRY(reads.list(asked.caller, request));
  TRY(asked.exchange.begin(200, {{"Content-Type", "application/x-ndjson"}}));
  while (true) {
    std::string lines;
    for (const Memory& memory : page.items) lines += dump(exported(memory)) + "\n";
    TRY(asked.exchange.write(lines));
    if (page.next_cursor.empty()) return {};
    request["cursor"] = page.next_cursor;
    page = TRY(reads.list(asked.caller, request));
  }
}

void add_reads(Table& table, Reads reads, Graph graph, Syncing syncing, Purge purge, bool trust_local) {
  table.add(
      "POST", "/v1/remember",
      {.name = "recall", .summary = "Find the memories that answer a question", .body = "Question", .reply = "Recall"},
      [=](const Asked& asked) { return respond(graph.recall(asked.caller, asked.fields)); });
  table.add("POST", "/v1/context",
            {.name = "get_context",
             .summary = "Pack notes into a text for a model",
             .body = "ContextRequest",
             .reply = "ContextPack"},
            [=](const Asked& asked) { return respond(reads.context(asked.caller, asked.fields)); });
  table.add(
      "GET", "/v1/memory",
      {.name = "list_memories", .summary = "List memories, newest first", .query = "MemoryQuery", .reply = "Memories"},
      [=](const Asked& asked) { return respond("memories", reads.list(asked.caller, asked.fields)); });
  table.add("GET", "/v1/memory/{id...}", {.name = "get_memory", .summary = "Read one memory", .reply = "Memory"},
            [=](const Asked& asked) { return respond(reads.get(asked.caller, asked.id)); });
  table.add("GET", "/v1/memory/{id...}/history",
            {.name = "get_history", .summary = "List a memory's versions, newest first", .reply = "Versions"},
            [=](const Asked& asked) { return respond("versions", reads.history(asked.caller, asked.id)); });
  table.add("GET", "/v1/domains", {.name = "list_domains", .summary = "List the domains", .reply = "Domains"},
            [=](const Asked& asked) { return respond("domains", reads.domains(asked.caller)); });
  table.add("GET", "/v1/scopes", {.name = "list_scopes", .summary = "List the scopes in use", .reply = "Scopes"},
            [=](const Asked& asked) { return respond("scopes", reads.scopes(asked.caller)); });
  table.add("GET", "/v1/status",
            {.name = "get_status", .summary = "Report on the vault and its index", .reply = "Status"},
            [=](const Asked& asked) -> Answer {
              VaultStatus found = TRY(reads.status(asked.caller));
              found.problems.append_range(purge.problems(asked.caller));
              Json status = to_json(found);
              if (const auto sync = syncing.status(asked.caller)) status["sync"] = to_json(*sync);
              if (asked.caller.is_owner()) status["trust_local"] = trust_local;
              return http::json_response(status);
            });
  table.add("GET", "/v1/export",
            {.name = "export_memories",
             .summary = "Stream every memory, retired ones included, one to a line",
             .query = "MemoryFilter",
             .reply = "Memory",
             .reply_type = "application/x-ndjson"},
            [=](const Asked& asked) { return export_memories(reads, asked); });
}

void add_writes(Table& table, Writes writes) {
  const auto submit = [=](Form form, int when_applied = 200) {
    return [=](const Asked& asked) {
      return receipt(writes.submit(asked.caller, {form, asked.id, asked.key}, asked.fields), when_applied);
    };
  };
  table.add("POST", "/v1/memory",
            writing({.name = "add_memory",
                     .summary = "Save a memory",
                     .body = "NewMemory",
                     .reply = "Receipt",
                     .statuses = {201, 200}}),
            submit(Form::memory, 201));
  table
      .add("POST", "/v1/memory/batch",
           writing({.name = "add_memories",
                    .summary = "Save many memories in one commit",
                    .body = "Batch",
                    .reply = "Receipts",
                    .statuses = {201, 200}}),
           submit(Form::batch, 201))
      .body_limit = kListLimit;
  table.add(
      "PATCH", "/v1/memory/{id...}",
      writing({.name = "update_memory", .summary = "Correct a memory in place", .body = "Patch", .reply = "Receipt"}),
      submit(Form::patch));
  table.add("DELETE", "/v1/memory/{id...}",
            writing({.name = "archive_memory", .summary = "Archive a memory", .query = "Removal", .reply = "Receipt"}),
            submit(Form::removal));
  table
      .add("POST", "/v1/transactions",
           writing({.name = "submit_transaction",
                    .summary = "Submit a transaction, or a list that lands whole",
                    .body = "Submission",
                    .reply = "Result"}),
           submit(Form::transaction))
      .body_limit = kListLimit;
}

void add_tidying(Table& table, Writes writes, Review review) {
  table.add(
      "POST", "/v1/bulk/archive",
      writing({.name = "archive_matching",
               .summary = "Archive all that match a filter, as one transaction",
               .role = Role::write,
               .body = "BulkArchive",
               .reply = "Receipts"}),
      [=](const Asked& asked) { return receipt(writes.archive_matching(asked.caller, asked.fields, asked.key)); });
  table.add("POST", "/v1/bulk/merge-scopes",
            writing({.name = "merge_scopes",
                     .summary = "Move one scope's records into another, as one transaction",
                     .role = Role::write,
                     .body = "ScopeMerge",
                     .reply = "Receipts"}),
            [=](const Asked& asked) { return receipt(writes.merge_scopes(asked.caller, asked.fields, asked.key)); });
  table.add("GET", "/v1/conflicts",
            {.name = "list_conflicts",
             .summary = "List the pairs of memories that seem to clash",
             .query = "Page",
             .reply = "Conflicts"},
            [=](const Asked& asked) { return respond("conflicts", review.conflicts(asked.caller, asked.fields)); });
  table.add(
      "POST", "/v1/conflicts/resolve",
      writing({.name = "resolve_conflict",
               .summary = "Keep one of two clashing memories, or both",
               .body = "Resolution",
               .reply = "Result"}),
      [=](const Asked& asked) { return receipt(writes.resolve_conflict(asked.caller, asked.fields, asked.key)); });
}

void add_review(Table& table, Review review) {
  table.add(
      "GET", "/v1/transactions",
      {.name = "list_transactions",
       .summary = "List the caller's transactions, or all for an owner, newest first",
       .query = "TransactionQuery",
       .reply = "Transactions"},
      [=](const Asked& asked) { return respond("transactions", review.transactions(asked.caller, asked.fields)); });
  table.add(
      "GET", "/v1/transactions/{id}",
      {.name = "get_transaction", .summary = "Read one transaction, with its diff", .reply = "TransactionSummary"},
      [=](const Asked& asked) { return respond(review.transaction(asked.caller, asked.id)); });
  const auto decision = [&](const std::string& verb, const char* summary, const char* body, auto decide) {
    table.add("POST", "/v1/transactions/{id}/" + verb,
              {.name = verb + "_transaction", .summary = summary, .role = Role::owner, .body = body, .reply = "Result"},
              [=](const Asked& asked) { return respond((review.*decide)(asked.caller, asked.id, asked.fields)); });
  };
  decision("approve", "Apply a pending transaction, as it was shown or reworded", "Approval", &Review::approve);
  decision("reject", "Turn a pending transaction down", "Decision", &Review::reject);
  RouteDoc undoing{.name = "undo_transaction",
                   .summary = "Reverse an applied transaction with a new commit",
                   .role = Role::owner,
                   .body = "Undo",
                   .reply = "Result"};
  undoing.takes_key = true;
  table.add("POST", "/v1/transactions/{id}/undo", std::move(undoing),
            [=](const Asked& asked) { return respond(review.undo(asked.caller, asked.id, asked.fields, asked.key)); });
}

void add_clients(Table& table, Admin admin) {
  table.add("GET", "/v1/clients",
            {.name = "list_clients", .summary = "List the clients", .role = Role::owner, .reply = "Clients"},
            [=](const Asked& asked) { return respond("clients", admin.clients(asked.caller)); });
  table.add("POST", "/v1/clients",
            {.name = "add_client",
             .summary = "Make a client and its token",
             .role = Role::owner,
             .body = "NewClient",
             .reply = "Grant",
             .statuses = {201}},
            [=](const Asked& asked) { return respond(admin.add_client(asked.caller, asked.fields), 201); });
  table.add("PATCH", "/v1/clients/{name}",
            {.name = "update_client",
             .summary = "Change a client's role or limits",
             .role = Role::owner,
             .body = "ClientLimits",
             .reply = "Client"},
            [=](const Asked& asked) { return respond(admin.update_client(asked.caller, asked.id, asked.fields)); });
  table.add("DELETE", "/v1/clients/{name}",
            {.name = "revoke_client", .summary = "Lock a client out at once", .role = Role::owner, .reply = "Client"},
            [=](const Asked& asked) { return respond(admin.revoke_client(asked.caller, asked.id)); });
  table.add("POST", "/v1/clients/{name}/rotate",
            {.name = "rotate_client", .summary = "Replace a client's token", .role = Role::owner, .reply = "Grant"},
            [=](const Asked& asked) { return respond(admin.rotate_client(asked.caller, asked.id)); });
}

void add_upkeep(Table& table, Admin admin, Reads reads) {
  const auto pausing = [&](const std::string& verb, const char* summary, bool paused) {
    table.add("POST", "/v1/" + verb,
              {.name = verb + "_writes", .summary = summary, .role = Role::owner, .reply = "Pause"},
              [=](const Asked& asked) -> Answer {
                TRY(admin.set_paused(asked.caller, paused));
                return http::json_response({{"writes_paused", paused}});
              });
  };
  pausing("pause", "Refuse all writes until they are resumed", true);
  pausing("resume", "Take writes again", false);
  table.add("POST", "/v1/reindex",
            {.name = "reindex", .summary = "Read every file and commit again", .role = Role::owner, .reply = "Status"},
            [=](const Asked& asked) -> Answer {
              TRY(admin.reindex(asked.caller));
              return respond(reads.status(asked.caller));
            });
  table.add("GET", "/v1/audit",
            {.name = "list_audit",
             .summary = "List attempts, applied or not, newest first",
             .role = Role::owner,
             .query = "AuditQuery",
             .reply = "Audit"},
            [=](const Asked& asked) { return respond("entries", admin.audit(asked.caller, asked.fields)); });
}

void add_purge(Table& table, Purge purge) {
  table.add("POST", "/v1/memory/{id}/purge",
            {.name = "purge_memory",
             .summary = "Delete a memory and all its versions for good, rewriting Git history",
             .role = Role::owner,
             .body = "Purge",
             .reply = "PurgeReport"},
            [=](const Asked& asked) { return respond(purge.run(asked.caller, asked.id, asked.fields)); });
  table.add("POST", "/v1/history/purge",
            {.name = "purge_history",
             .summary = "Take private files and secrets out of Git history, and keep them on the disk",
             .role = Role::owner,
             .body = "HistoryPurge",
             .reply = "PurgeReport"},
            [=](const Asked& asked) { return respond(purge.run_on_files(asked.caller, asked.fields)); });
}

}  // namespace

Routes rest_routes(const Service& service, bool trust_local) {
  Table table;
  add_reads(table, service.reads(), service.graph(), service.sync(), service.purge(), trust_local);
  add_writes(table, service.writes());
  add_purge(table, service.purge());
  add_review(table, service.review());
  add_tidying(table, service.writes(), service.review());
  add_clients(table, service.admin());
  add_upkeep(table, service.admin(), service.reads());
  return std::move(table.routes);
}

}  // namespace memoor::api
