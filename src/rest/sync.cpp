#include "rest/sync.hpp"

#include "api/schema.hpp"
#include "sync/sync.hpp"

namespace memoor::api {

Route sync_route(const Service& service) {
  const auto run = [syncing = service.sync()](Call& call) -> Result<http::Response> {
    return http::json_response(to_json(TRY(syncing.run(call.caller, TRY(call.fields()), call.exchange.stop_token()))));
  };
  return {"POST",
          "/v1/sync",
          run,
          {.name = "sync",
           .summary = "Take in what the remote has, and push what it lacks",
           .role = access::Role::owner,
           .body = "SyncRequest",
           .reply = "SyncReport"}};
}

void add_sync_schemas(Json& all) {
  using namespace schema;
  all["SyncRequest"] =
      request({{"allow_public", flag(), "Push, now and later, even if anyone can read the remote."},
               {"allow_secret", text(), "A file, folder or commit message whose secrets are false alarms."},
               {"replace_remote", flag(), "After a purge here: replace the remote's history."},
               {"accept_purge", flag(), "After a purge on another device: purge here too."}});
  all["HistoryPurge"] = request({{"dry_run", flag(), "Lists the files and changes nothing."}});
  const Json flagged = reply({{"path", text(), "For a commit's message, `commit:` and the start of its id."},
                              {"line", count()},
                              {"reason", choice(std::array<std::string_view, 2>{"private", "secret"})}});
  const Properties status = {{"state", choice(kSyncStateNames)},
                             {"remote", or_null(text())},
                             {"synced_at", or_null(text()), "When a sync last succeeded."},
                             {"needs", or_null(choice(kSyncNeedNames)), "What a halted sync waits for."},
                             {"files", list(flagged), "With `purge_history`: the first 20 that must stay out of Git."},
                             {"more_files", count(), "How many others there are."},
                             {"detail", or_null(text()), "Why it failed or halted, and what to do."},
                             {"pull_requests", count(), "Those that this device follows."},
                             {"forge_detail", or_null(text()), "Why pull requests are behind."}};
  all["SyncStatus"] = reply(status);
  all["SyncReport"] = reply(status + Properties{{"received", count(), "Commits."},
                                                {"sent", count(), "Commits."},
                                                {"conflicts", count(), "Records and files that now exist twice."},
                                                {"notes", list(text())}});
}

}  // namespace memoor::api
