#include "server/server.hpp"

#include "api/gate.hpp"
#include "api/openapi.hpp"
#include "api/router.hpp"
#include "api/throttle.hpp"
#include "rest/closed_notes.hpp"
#include "rest/memory_routes.hpp"
#include "rest/oauth.hpp"
#include "rest/repair.hpp"
#include "rest/sign_in.hpp"
#include "rest/sync.hpp"
#include "rest/tidy.hpp"
#include "rest/transfer.hpp"
#include "support/format.hpp"
#include "support/json.hpp"
#include "support/log.hpp"

namespace memoor::api {
namespace {

Route yield_route(std::function<void()> on_yield) {
  return {.method = "POST",
          .path = "/local/yield",
          .handle = [on_yield = std::move(on_yield)](Call& call) -> Result<http::Response> {
            TRY(access::require_role(call.caller, access::Role::owner, "take over the vault"));
            on_yield();
            return http::json_response(Json::object());
          },
          .socket_only = true};
}

/// The method that a browser asks leave to use, if this is such a question.
std::optional<std::string_view> preflight_method(const http::Request& request) {
  if (request.method != "OPTIONS" || !request.header("origin")) return std::nullopt;
  return request.header("access-control-request-method");
}

http::Response answer_preflight(const http::Request& request) {
  return {204,
          {{"Access-Control-Allow-Methods", std::string(*preflight_method(request))},
           {"Access-Control-Allow-Headers", std::string(request.header("access-control-request-headers").value_or(""))},
           {"Access-Control-Max-Age", "600"}}};
}

/// For an origin that the gate has let in. Cookies are not allowed, so its page needs a token to learn anything.
void share_with_origin(http::Exchange& exchange) {
  const auto origin = exchange.request().header("origin");
  if (!origin) return;
  exchange.add_header("Access-Control-Allow-Origin", std::string(*origin));
  exchange.add_header("Access-Control-Expose-Headers", "*");
  exchange.add_header("Vary", "Origin");
}

http::Response refuse(const Site& site, const http::Request& request, const Match& match, const Error& error) {
  const Route* route = match.route;
  http::Response response =
      route != nullptr && route->refuse ? route->refuse(request, error) : http::error_response(error);
  if (response.status == 401 && !http::find_header(response.headers, "www-authenticate")) {
    response.headers.emplace_back("WWW-Authenticate", challenge(site, request));
  }
  if (response.status == 405 && route == nullptr) response.headers.emplace_back("Allow", join(match.allowed, ", "));
  return response;
}

class ApiServer final : public Server {
 public:
  ApiServer(const Service& service, const ServerOptions& options)
      : site_(options),
        gate_(service, options, site_),
        host_(options.host),
        throttle_(options.rate_limit, INT64_MAX),
        routes_(rest_routes(service, options.trust_local)) {
    routes_.append_range(transfer_routes(service));
    routes_.append_range(sign_in_routes(service.sign_ins(), site_));
    routes_.append_range(tidy_routes(service));
    routes_.append_range(closed_notes_routes(service));
    routes_.push_back(sync_route(service));
    routes_.push_back(repair_route(service));
    routes_.append_range(oauth_routes(service.oauth(), site_));
    routes_.append_range(consent_routes(service.oauth(), site_));
    routes_.append_range(monitoring_routes(service, metrics_));
    routes_.push_back(openapi_route(routes_, options.public_url));
    routes_.append_range(options.routes);
    if (options.on_yield) routes_.push_back(yield_route(options.on_yield));
    metrics_.declare(routes_);
  }

  Result<> listen(const ServerOptions& options) {
    http_ = TRY(http::Server::start({.host = options.host, .port = options.port, .socket = options.socket},
                                    [this](http::Exchange& exchange) { return serve(exchange); }));
    site_.set_port(http_->port());
    return {};
  }

  std::string url() const override {
    return http_->port() == 0 ? "" : "http://" + http::authority(host_, http_->port());
  }

  std::string sign_in_url(std::string_view code) const override { return site_.sign_in_url(code); }

  std::chrono::milliseconds idle_time() const override { return http_->idle_time(); }

 private:
  Result<http::Response> serve(http::Exchange& exchange) {
    const auto start = std::chrono::steady_clock::now();
    const http::Request& request = exchange.request();
    const Match match =
        find_route(routes_, preflight_method(request).value_or(request.method), request.path, request.peer);
    exchange.add_header("X-Content-Type-Options", "nosniff");
    auto result = dispatch(exchange, match);
    const bool streamed = exchange.streamed_status() != 0;
    if (!result && http_status(result.error().code) == 500) {
      // The message stays out of the log, since it can name a record's file.
      log(LogLevel::error,
          fmt("{} {} failed: {}.", match.route->method, plain_path(*match.route), name_of(result.error().code)));
    }
    if (!result && !streamed) result = refuse(site_, request, match, result.error());
    metrics_.count(match.route, streamed ? exchange.streamed_status() : result->status,
                   std::chrono::steady_clock::now() - start);
    return result;
  }

  Result<http::Response> dispatch(http::Exchange& exchange, const Match& match) {
    const http::Request& request = exchange.request();
    TRY(gate_.check_site(request, match.route));
    share_with_origin(exchange);
    if (match.route == nullptr) return std::unexpected(no_route(routes_, match, request));
    if (preflight_method(request)) return answer_preflight(request);

    const Route& route = *match.route;
    if (route.credential != Credential::none) exchange.add_header("Cache-Control", "no-store");
    // The body is read only once the caller is known, so a stranger cannot make us hold one.
    Call call{request, exchange, TRY(gate_.identify(request, route.credential))};
    if (route.credential != Credential::none && !call.caller.is_owner()) {
      if (auto refusal = throttle_.count(call.caller.name, route, request)) return *std::move(refusal);
    }
    call.body = TRY(exchange.read_body(route.body_limit));
    // An upload can take long enough for its token to be revoked meanwhile.
    if (!call.body.empty()) call.caller = TRY(gate_.identify(request, route.credential));
    for (const auto& [name, value] : match.parameters) call.parameters[name] = TRY(http::percent_decode(value));
    return route.handle(call);
  }

  Site site_;
  Gate gate_;
  std::string host_;
  Throttle throttle_;
  Metrics metrics_;
  Routes routes_;
  /// Last, so that its handlers have returned before the rest is destroyed.
  std::unique_ptr<http::Server> http_;
};

}  // namespace

Result<std::unique_ptr<Server>> Server::start(Service& service, const ServerOptions& options) {
  TRY(check_options(options));
  auto server = std::make_unique<ApiServer>(service, options);
  TRY(server->listen(options));
  return server;
}

}  // namespace memoor::api
