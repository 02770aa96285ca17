// The route that syncs the vault with its remote.

#include "api/schema.hpp"
#include "rest/routes.hpp"
#include "sync/syncer.hpp"

namespace memoor::rest {
namespace {

SyncRequest read_sync_request(Fields& fields) {
  return {.allow_public = fields.flag("allow_public").value_or(false),
          .replace_remote = fields.flag("replace_remote").value_or(false),
          .accept_purge = fields.flag("accept_purge").value_or(false),
          .allow_secret = fields.text("allow_secret")};
}

}  // namespace

Json sync_status_json(const SyncStatus& status) {
  Json json;
  json["state"] = name_of(status.state);
  json["remote"] = or_null(status.remote);
  json["synced_at"] = or_null(status.synced_at.transform(format_instant).value_or(""));
  json["needs"] = status.needs ? Json(name_of(*status.needs)) : Json();
  json["files"] = to_json(status.flagged);
  json["more_files"] = status.flagged.more;
  json["detail"] = or_null(status.detail);
  json["detail_keyed"] = status.detail.keyed();
  json["pull_requests"] = status.pull_requests;
  json["forge_detail"] = or_null(status.forge_detail);
  json["forge_detail_keyed"] = status.forge_detail.keyed();
  return json;
}

void add_sync_routes(RouteList& list, Syncer& syncer) {
  list.add("POST", "/v1/sync",
           {.name = "sync",
            .summary = "Take in what the remote has, and push what it lacks",
            .role = Role::owner,
            .body = "SyncRequest",
            .reply = "SyncReport"},
           [&](const JsonCall& call) -> Answer {
             const auto request = api::parse_request(call.fields, read_sync_request);
             const SyncReport report = TRY(syncer.sync(call.caller, request, call.exchange.stop_token()));
             Json json = sync_status_json(report.status);
             json["received"] = report.received;
             json["sent"] = report.sent;
             json["conflicts"] = report.conflicts;
             json["notes"] = report.notes;
             json["notes_keyed"] = keyed(report.notes);
             return http::json_response(json);
           });
}

void add_sync_schemas(Json& all) {
  using namespace api::schema;
  all["SyncRequest"] =
      request({{"allow_public", flag(), "Push, now and later, even if anyone can read the remote."},
               {"allow_secret", text(), "A file, folder or commit message whose secrets are false alarms."},
               {"replace_remote", flag(), "After a purge here: replace the remote's history."},
               {"accept_purge", flag(), "After a purge on another device: purge here too."}});
  const Json flagged = reply({{"path", text(), "For a commit's message, `commit:` and the start of its id."},
                              {"line", count()},
                              {"reason", choice(std::array<std::string_view, 2>{"private", "secret"})}});
  const Properties status = {{"state", choice(kSyncPhaseNames)},
                             {"remote", or_null(text())},
                             {"synced_at", or_null(text()), "When a sync last succeeded."},
                             {"needs", or_null(choice(kSyncNeedNames)), "What a halted sync waits for."},
                             {"files", list(flagged), "With `purge_history`: the first 20 that must stay out of Git."},
                             {"more_files", count(), "How many others there are."},
                             {"detail", or_null(text()), "Why it failed or halted, and what to do."},
                             {"detail_keyed", or_null(message())},
                             {"pull_requests", count(), "Those that this device follows."},
                             {"forge_detail", or_null(text()), "Why pull requests are behind."},
                             {"forge_detail_keyed", or_null(message())}};
  all["SyncStatus"] = reply(status);
  all["SyncReport"] = reply(status + Properties{{"received", count(), "Commits."},
                                                {"sent", count(), "Commits."},
                                                {"conflicts", count(), "Records and files that now exist twice."},
                                                {"notes", list(text())},
                                                {"notes_keyed", list(message())}});
}

}  // namespace memoor::rest
