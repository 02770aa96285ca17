// The routes that delete text for good.

#include "api/schema.hpp"
#include "purge/purger.hpp"
#include "rest/routes.hpp"

namespace memoor::rest {
namespace {

PurgeRequest read_purge(const Json& body, bool is_of_record) {
  Fields fields(api::or_empty(body));
  return {.quotes = is_of_record && fields.flag("quotes").value_or(false),
          .history = is_of_record && fields.flag("history").value_or(false),
          .dry_run = fields.flag("dry_run").value_or(false),
          .parsed = fields.finish()};
}

Answer respond_with_purge(const Result<PurgeReport>& result) {
  const PurgeReport report = TRY(result);
  Json versions = Json::array();
  for (const auto& [id, content] : report.versions) versions.push_back({{"id", id}, {"content", content}});
  const Json json = {{"status", name_of(report.status)},
                     {"revision", report.revision},
                     {"ids", report.ids},
                     {"versions", std::move(versions)},
                     {"files", report.files},
                     {"kept", report.kept},
                     {"commits", report.commits},
                     {"proposals", report.proposals},
                     {"also_in", report.also_in},
                     {"turns", report.turns},
                     {"remains", report.remains},
                     {"remains_keyed", keyed(report.remains)}};
  return http::json_response(json);
}

}  // namespace

void add_purge_routes(RouteList& list, const Purger& purger) {
  list.add("POST", "/v1/memory/{id}/purge",
           {.name = "purge_memory",
            .summary = "Delete a memory and all its versions for good, rewriting Git history",
            .role = Role::owner,
            .body = "Purge",
            .reply = "PurgeReport"},
           [&](const JsonCall& call) {
             return respond_with_purge(purger.purge_record(call.caller, call.id, read_purge(call.fields, true)));
           });
  list.add("POST", "/v1/history/purge",
           {.name = "purge_history",
            .summary = "Take private files and secrets out of Git history, and keep them on the disk",
            .role = Role::owner,
            .body = "HistoryPurge",
            .reply = "PurgeReport"},
           [&](const JsonCall& call) {
             return respond_with_purge(purger.purge_files(call.caller, read_purge(call.fields, false)));
           });
}

void add_purge_schemas(Json& all) {
  using namespace api::schema;
  all["Purge"] = request({{"dry_run", flag(), "Gives the diff and changes nothing."},
                          {"quotes", flag(), "Also cut the text out of other records."},
                          {"history", flag(), "Clean only the vault's Git, and keep what is private."}});
  all["HistoryPurge"] = request({{"dry_run", flag(), "Lists the files and changes nothing."}});
  all["PurgeReport"] = reply(
      {{"status", choice(kTransactionStatusNames)},
       {"revision", text()},
       {"ids", list(text()), "The record and its other versions."},
       {"versions", list(reply({{"id", text()}, {"content", text()}})), "Every text that goes; in a dry run only."},
       {"files", list(text()), "The present files that change or go."},
       {"commits", count(), "How many get a new id."},
       {"proposals", count(), "How many pending or rejected ones go."},
       {"turns", count(), "How many of coding agents' kept turns go."},
       {"kept", list(text()), "The files that stay on the disk, out of Git."},
       {"also_in", list(text()), "Other records that keep the text."},
       {"remains", list(text()), "What is left for the owner to do."},
       {"remains_keyed", list(message())}});
}

}  // namespace memoor::rest
