#include "server/server.hpp"

#include "api/dispatcher.hpp"
#include "api/openapi.hpp"
#include "gateway/gateway.hpp"
#include "hooks/route.hpp"
#include "http/message.hpp"
#include "mcp/endpoint.hpp"
#include "rest/routes.hpp"
#include "server/service.hpp"
#include "web/routes.hpp"

namespace memoor {
namespace {

api::Route yield_route(std::function<void()> on_yield) {
  return {.method = "POST",
          .path = "/local/yield",
          .handle = [on_yield = std::move(on_yield)](api::Call& call) -> Result<http::Response> {
            TRY(access::require_role(call.caller, access::Role::owner, "take over the vault"));
            on_yield();
            return http::json_response(Json::object());
          },
          .socket_only = true};
}

api::Routes rest_routes(Service& service, const api::Site& site, const api::Metrics& metrics, bool trust_local) {
  rest::RouteList list(*service.read_log);
  add_read_routes(list, service.reads, service.recaller, service.graph);
  add_browse_routes(list, service.searcher, service.timeline, service.graph);
  add_context_routes(list, service.context_packer);
  add_profile_routes(list, service.profile);
  add_write_routes(list, service.writes, service.bulk_writes);
  add_transaction_routes(list, service.transaction_log, service.decisions, service.inbox);
  add_conflict_routes(list, service.conflicts);
  add_closed_routes(list, service.closed_notes);
  add_transfer_routes(list, service.importer, service.transcript_target, service.reads, *service.reader);
  add_project_routes(list, *service.projects, service.follower);
  add_session_routes(list, service.past_work, service.transcript_target);
  add_tidy_routes(list, service.tidy);
  add_purge_routes(list, service.purger);
  add_sync_routes(list, service.syncer);
  add_repair_routes(list, service.repair);
  add_backup_routes(list, service.snapshots);
  add_id_routes(list, *service.reader);
  add_client_routes(list, service.clients, *service.audit);
  add_readership_routes(list, service.readership);
  add_setup_routes(list, site);
  add_sign_in_routes(list, *service.sign_ins, site);
  add_oauth_routes(list, service.oauth_consent, service.oauth_tokens, site);
  add_consent_routes(list, service.oauth_consent, site);
  add_status_routes(list, service.status, service.purger, service.syncer, trust_local);
  add_monitoring_routes(list, service.status, metrics);
  add_control_routes(list, service.controls, service.status);
  return std::move(list.routes);
}

class HttpServer final : public Server {
 public:
  HttpServer(Service& service, const ServerOptions& options)
      : site_(options.listen),
        gate_(service.clients, *service.sign_ins, service.oauth_tokens, options.listen, site_),
        host_(options.listen.host),
        routes_(rest_routes(service, site_, metrics_, options.listen.trust_local)) {
    routes_.push_back(hooks::route({service.agent_memory, *service.projects, *service.registry, service.clients}));
    routes_.push_back(api::openapi_route(routes_, options.listen.public_url, rest::schemas));
    routes_.append_range(gateway::routes(service.chat_memory, *service.read_log, options.gateway));
    routes_.append_range(web::routes());
    routes_.push_back(mcp::route({service.reads, service.recaller, service.graph, service.writes, service.profile,
                                  service.past_work, *service.read_log, site_}));
    if (options.on_yield) routes_.push_back(yield_route(options.on_yield));
    dispatcher_.emplace(gate_, site_, metrics_, routes_, options.listen.rate_limit,
                        std::bind_front(&Projects::place, service.projects.get()));
  }

  Result<> listen(const api::ListenOptions& options) {
    http_ = TRY(http::Server::start({.host = options.host, .port = options.port, .socket = options.socket},
                                    [this](http::Exchange& exchange) { return dispatcher_->serve(exchange); }));
    site_.set_port(http_->port());
    return {};
  }

  std::string url() const override {
    return http_->port() == 0 ? "" : "http://" + http::authority(host_, http_->port());
  }

  std::string sign_in_url(std::string_view code) const override { return site_.sign_in_url(code); }

  std::chrono::milliseconds idle_time() const override { return http_->idle_time(); }

 private:
  api::Site site_;
  api::Gate gate_;
  std::string host_;
  api::Metrics metrics_;
  api::Routes routes_;
  std::optional<api::Dispatcher> dispatcher_;
  /// Last, so that its handlers have returned before the rest is destroyed.
  std::unique_ptr<http::Server> http_;
};

}  // namespace

Result<std::unique_ptr<Server>> Server::start(Service& service, const ServerOptions& options) {
  TRY(api::check_options(options.listen));
  TRY(gateway::check_options(options.gateway));
  // With the gateway off, a server still erases what earlier runs kept once that is past its retention.
  if (options.gateway.enabled || (options.listen.port && service.replays.has_file())) {
    TRY(service.replays.open(service.options.retention.replay));
  }
  auto server = std::make_unique<HttpServer>(service, options);
  TRY(server->listen(options.listen));
  return server;
}

}  // namespace memoor
