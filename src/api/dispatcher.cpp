#include "api/dispatcher.hpp"

#include "api/checkout_header.hpp"
#include "api/replies.hpp"
#include "support/log.hpp"
#include "support/names.hpp"
#include "support/text.hpp"
#include "support/time_zone.hpp"

namespace memoor::api {

/// The route for a request's method and path.
struct RouteMatch {
  /// Null if there is none.
  const Route* route = nullptr;
  /// Still percent-encoded.
  std::map<std::string, std::string> parameters;
  /// With no route: the methods that the path does take.
  std::vector<std::string> allowed;
};

namespace {

using Segments = std::vector<std::string_view>;

Segments segments_of(std::string_view path) {
  if (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return split(path, '/');
}

struct PathMatch {
  std::map<std::string, std::string> parameters;
  size_t fixed_segments = 0;
};

std::optional<PathMatch> match_path(std::string_view pattern, std::span<const std::string_view> path) {
  const Segments wanted = segments_of(pattern);
  if (path.size() < wanted.size()) return std::nullopt;
  const size_t surplus = path.size() - wanted.size();
  if (surplus > 0 && !pattern.contains(kWildcardEnd)) return std::nullopt;
  PathMatch found;
  for (const std::string_view segment : wanted) {
    const auto taken = path.first(segment.ends_with(kWildcardEnd) ? surplus + 1 : 1);
    path = path.subspan(taken.size());
    if (segment.starts_with('{') && !taken.front().empty()) {
      found.parameters.emplace(segment.substr(1, segment.find_first_of(".}") - 1), join(taken, "/"));
    } else if (segment == taken.front()) {
      ++found.fixed_segments;
    } else {
      return std::nullopt;
    }
  }
  return found;
}

/// Of the routes that `eligible` accepts, the one that fits the path most exactly.
RouteMatch best_match(const Routes& routes, const Segments& path, const std::function<bool(const Route&)>& eligible) {
  RouteMatch best;
  size_t most_fixed = 0;
  for (const Route& route : routes) {
    auto found = eligible(route) ? match_path(route.path, path) : std::nullopt;
    if (!found || found->fixed_segments <= most_fixed) continue;
    most_fixed = found->fixed_segments;
    best = {&route, std::move(found->parameters)};
  }
  return best;
}

RouteMatch find_route(const Routes& routes, std::string_view method, std::string_view path, http::Peer peer) {
  const Segments segments = segments_of(path);
  const auto exists = [&](const Route& route) { return !route.socket_only || peer == http::Peer::socket; };
  const auto with_method = [&](std::string_view wanted) {
    return best_match(routes, segments, [&](const Route& route) { return route.method == wanted && exists(route); });
  };
  RouteMatch match = with_method(method == "HEAD" ? "GET" : method);
  if (match.route != nullptr) return match;
  for (const Route& route : routes) {
    if (route.method.empty() || !exists(route) || !match_path(route.path, segments)) continue;
    if (std::ranges::contains(match.allowed, route.method)) continue;
    match.allowed.push_back(route.method);
    if (route.method == "GET") match.allowed.emplace_back("HEAD");
  }
  return match.allowed.empty() ? with_method("") : match;
}

/// `method_not_allowed` or `not_found`, for a match that has no route.
Error no_route(const Routes& routes, const RouteMatch& match, const http::Request& request) {
  if (!match.allowed.empty()) {
    return {Code::method_not_allowed,
            msg("api.wrong_method", "This route does not take the method {}.", quote(request.method)),
            msg("api.allowed_methods", "It takes {}.", join(match.allowed, ", "))};
  }
  Segments paths;
  for (const Route& route : routes) {
    if (!route.doc.name.empty() && !route.path.contains('{')) paths.emplace_back(route.path);
  }
  const auto close = closest_name(paths, request.path);
  return {Code::not_found, msg("api.no_route", "There is no route {}.", quote(request.path)),
          close ? msg("common.did_you_mean", "Did you mean `{}`?", *close)
                : msg("api.see_openapi", "/openapi.json lists the routes.")};
}

/// The method that a CORS preflight request asks about. Nothing for any other request.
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

/// For an origin that the gate has accepted. Cookies are not allowed, so the page needs a token to learn anything.
void add_cors_headers(http::Exchange& exchange) {
  const auto origin = exchange.request().header("origin");
  if (!origin) return;
  exchange.add_header("Access-Control-Allow-Origin", std::string(*origin));
  exchange.add_header("Access-Control-Expose-Headers", "*");
  exchange.add_header("Vary", "Origin");
}

}  // namespace

Dispatcher::Dispatcher(const Gate& gate, const Site& site, Metrics& metrics, const Routes& routes, int64_t rate_limit,
                       PlaceCaller place)
    : gate_(gate),
      site_(site),
      metrics_(metrics),
      routes_(routes),
      throttle_(rate_limit, INT64_MAX),
      place_(std::move(place)) {
  metrics_.declare(routes_);
}

Result<http::Response> Dispatcher::serve(http::Exchange& exchange) {
  const auto start = std::chrono::steady_clock::now();
  const http::Request& request = exchange.request();
  const RouteMatch match =
      find_route(routes_, preflight_method(request).value_or(request.method), request.path, request.peer);
  exchange.add_header("X-Content-Type-Options", "nosniff");
  auto result = dispatch(exchange, match);
  const bool streamed = exchange.streamed_status() != 0;
  if (!result && http_status(result.error().code) == 500) {
    // The message stays out of the log, since it can name a record's file.
    log(LogLevel::error,
        fmt("{} {} failed: {}.", match.route->method, plain_path(*match.route), name_of(result.error().code)));
  }
  if (!result && !streamed) result = refuse(request, match, with_details(result.error()));
  metrics_.count(match.route, streamed ? exchange.streamed_status() : result->status,
                 std::chrono::steady_clock::now() - start);
  return result;
}

Result<http::Response> Dispatcher::dispatch(http::Exchange& exchange, const RouteMatch& match) {
  const http::Request& request = exchange.request();
  TRY(gate_.check_site(request, match.route));
  add_cors_headers(exchange);
  if (match.route == nullptr) return std::unexpected(no_route(routes_, match, request));
  if (preflight_method(request)) return answer_preflight(request);

  const Route& route = *match.route;
  if (route.credential != Credential::none) exchange.add_header("Cache-Control", "no-store");
  // The body is read only once the caller is known, so a stranger cannot make the server hold a large body.
  Call call{request, exchange, TRY(gate_.identify(request, route.credential))};
  if (route.credential != Credential::none && !call.caller.is_owner()) {
    if (auto refusal = throttle_.count(call.caller.name, route, request)) return *std::move(refusal);
  }
  if (route.credential != Credential::none) exchange.add_header("Memoor-Timezone", local_zone().name());
  call.body = TRY(exchange.read_body(route.body_limit));
  // An upload can take long enough for its token to be revoked meanwhile.
  if (!call.body.empty()) call.caller = TRY(gate_.identify(request, route.credential));
  if (const auto checkout = request.header(kCheckoutHeader); checkout && route.credential != Credential::none) {
    call.caller = TRY(place_(std::move(call.caller), TRY(read_checkout(*checkout))));
  }
  for (const auto& [name, value] : match.parameters) call.parameters[name] = TRY(http::percent_decode(value));
  return route.handle(call);
}

http::Response Dispatcher::refuse(const http::Request& request, const RouteMatch& match, const Error& error) const {
  const Route* route = match.route;
  http::Response response =
      route != nullptr && route->refuse ? route->refuse(request, error) : http::error_response(error);
  if (response.status == 401 && !http::find_header(response.headers, "www-authenticate")) {
    response.headers.emplace_back("WWW-Authenticate", site_.challenge(request));
  }
  if (response.status == 405 && route == nullptr) response.headers.emplace_back("Allow", join(match.allowed, ", "));
  return response;
}

}  // namespace memoor::api
