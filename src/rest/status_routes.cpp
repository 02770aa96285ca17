// The routes for watching and controlling the server.

#include "api/metrics.hpp"
#include "git/signing.hpp"
#include "memory/read/status_reporter.hpp"
#include "memory/write/controls.hpp"
#include "purge/purger.hpp"
#include "rest/routes.hpp"
#include "support/text.hpp"
#include "sync/syncer.hpp"

namespace memoor::rest {
namespace {

/// Anyone may ask, so it names no record, count or folder.
Answer health(const StatusReporter& reporter) {
  // It sees every record's place in the index, but none of the owner's slower checks are run for it.
  access::Client anyone = access::local_owner();
  anyone.role = access::Role::read;
  const auto status = reporter.status(anyone);
  if (!status && status.error().code == Code::unavailable) return std::unexpected(status.error());
  if (!status)
    return fail(Code::unavailable, msg("vault.unreadable", "The vault cannot be read."),
                msg("vault.see_status", "`memoor status` gives the cause."));
  Json body = {{"status", "ok"}, {"index", name_of(status->index.state)}};
  const auto fault = std::ranges::find_if(status->problems, [](const Problem& problem) {
    return problem.path.starts_with(".git/") || problem.path.contains("/.git/");
  });
  if (fault != status->problems.end()) {
    body["status"] = "degraded";
    body["cause"] = fault->path.ends_with(".lock") ? fmt("Writes are held up by {} in the vault.", fault->path)
                                                   : std::string(fault->message);
  }
  return http::json_response(body);
}

Answer report_metrics(const StatusReporter& reporter, const api::Metrics& metrics, const access::Client& caller) {
  TRY(access::require_role(caller, access::Role::owner, "read the metrics"));
  return http::Response{200,
                        {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}},
                        metrics.report(TRY(reporter.status(caller)))};
}

}  // namespace

void add_status_routes(RouteList& list, const StatusReporter& reporter, const Purger& purger, Syncer& syncer,
                       bool trust_local) {
  list.add("GET", "/v1/status",
           {.name = "get_status", .summary = "Report on the vault and its index", .reply = "Status"},
           [&, trust_local](const JsonCall& call) -> Answer {
             VaultStatus found = TRY(reporter.status(call.caller));
             found.problems.append_range(purger.problems(call.caller));
             Json status = to_json(found);
             if (const auto sync = syncer.status(call.caller)) status["sync"] = sync_status_json(*sync);
             if (call.caller.is_owner()) status["trust_local"] = trust_local;
             if (call.caller.is_owner() && git::asks_for_signatures(found.vault)) status["unsigned_commits"] = true;
             return http::json_response(status);
           });
}

void add_monitoring_routes(RouteList& list, const StatusReporter& reporter, const api::Metrics& metrics) {
  list.routes.push_back(
      {.method = "GET",
       .path = "/healthz",
       .handle = [&](api::Call&) { return health(reporter); },
       .doc = {.name = "get_health", .summary = "Say whether the server can do its work", .reply = "Health"},
       .credential = api::Credential::none,
       .body_limit = 0});
  list.routes.push_back({.method = "GET",
                         .path = "/metrics",
                         .handle = [&](api::Call& call) { return report_metrics(reporter, metrics, call.caller); },
                         .doc = {.name = "get_metrics",
                                 .summary = "Report counts and times in Prometheus's text format",
                                 .role = Role::owner,
                                 .reply = "Text",
                                 .reply_type = "text/plain"}});
}

void add_control_routes(RouteList& list, const Controls& controls, const StatusReporter& reporter) {
  const auto pausing = [&](const std::string& verb, const char* summary, bool paused) {
    list.add("POST", "/v1/" + verb,
             {.name = verb + "_writes", .summary = summary, .role = Role::owner, .reply = "Pause"},
             [&controls, paused](const JsonCall& call) -> Answer {
               TRY(controls.set_paused(call.caller, paused));
               return http::json_response({{"writes_paused", paused}});
             });
  };
  pausing("pause", "Refuse all writes until they are resumed", true);
  pausing("resume", "Take writes again", false);
  list.add("POST", "/v1/reindex",
           {.name = "reindex", .summary = "Read every file and commit again", .role = Role::owner, .reply = "Status"},
           [&](const JsonCall& call) -> Answer {
             TRY(controls.reindex(call.caller));
             return respond(reporter.status(call.caller));
           });
}

}  // namespace memoor::rest
