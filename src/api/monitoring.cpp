#include "api/rest.hpp"
#include "support/format.hpp"
#include "support/json.hpp"

namespace memoor::api {
namespace {

/// Anyone may ask, so it names no record, count or folder.
Result<http::Response> health(const Reads& reads) {
  // It sees every record's place in the index, but none of the owner's slower checks are run for it.
  access::Client anyone = access::local_owner();
  anyone.role = access::Role::read;
  const auto status = reads.status(anyone);
  if (!status && status.error().code == Code::unavailable) return std::unexpected(status.error());
  if (!status) return fail(Code::unavailable, "The vault cannot be read.", "`memoor status` gives the cause.");
  Json body = {{"status", "ok"}, {"index", name_of(status->index.state)}};
  const auto fault = std::ranges::find_if(status->problems, [](const Problem& problem) {
    return problem.path.starts_with(".git/") || problem.path.contains("/.git/");
  });
  if (fault != status->problems.end()) {
    body["status"] = "degraded";
    body["cause"] =
        fault->path.ends_with(".lock") ? fmt("Writes are held up by {} in the vault.", fault->path) : fault->message;
  }
  return http::json_response(body);
}

Result<http::Response> report(const Reads& reads, const Metrics& metrics, const access::Client& caller) {
  TRY(access::require_role(caller, access::Role::owner, "read the metrics"));
  return http::Response{
      200, {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}}, metrics.report(TRY(reads.status(caller)))};
}

}  // namespace

Routes monitoring_routes(const Service& service, const Metrics& metrics) {
  const Reads reads = service.reads();
  return {
      {.method = "GET",
       .path = "/healthz",
       .handle = [reads](Call&) { return health(reads); },
       .manual = {.name = "get_health", .summary = "Say whether the server can do its work", .reply = "Health"},
       .credential = Credential::none,
       .body_limit = 0},
      {.method = "GET",
       .path = "/metrics",
       .handle = [reads, &metrics](Call& call) { return report(reads, metrics, call.caller); },
       .manual = {.name = "get_metrics",
                  .summary = "Report counts and times in Prometheus's text format",
                  .role = access::Role::owner,
                  .reply = "Text",
                  .reply_type = "text/plain"}},
  };
}

}  // namespace memoor::api
