#include "rest/oauth.hpp"

#include "access/oauth_uris.hpp"
#include "api/throttle.hpp"
#include "http/address.hpp"
#include "support/crypto.hpp"
#include "support/error_text.hpp"
#include "support/format.hpp"
#include "support/json.hpp"

namespace memoor::api {
namespace {

using Answer = Result<http::Response>;
using Handle = std::function<Answer(Call&)>;

/// There is one scope, since it is the owner who chooses a client's rights.
constexpr const char* kScope = "memory";
constexpr const char* kResourceMetadata = "/.well-known/oauth-protected-resource";
constexpr const char* kServerMetadata = "/.well-known/oauth-authorization-server";
constexpr size_t kBodyLimit = size_t{16} * 1024;

Json array_of(std::initializer_list<const char*> items) { return std::vector<std::string>(items.begin(), items.end()); }

/// Clients want the very address that they were given, and loopback has several names.
std::string resource_origin(const Site& site, const http::Request& request) {
  std::string asked = fmt("http://{}", request.header("host").value_or(""));
  return access::canonical_resource(asked) == access::canonical_resource(site.url()) ? asked : site.url();
}

Answer describe_resource(const Site& site, const Call& call) {
  Json json;
  json["resource"] = fmt("{}{}", resource_origin(site, call.request), kDefaultResource);
  json["resource_name"] = "Memoor";
  json["authorization_servers"].push_back(site.url());
  json["scopes_supported"] = array_of({kScope});
  json["bearer_methods_supported"] = array_of({"header"});
  return http::json_response(json);
}

Answer describe_server(const Site& site) {
  const std::string issuer = site.url();
  const Json methods = array_of({"none", "client_secret_post", "client_secret_basic"});
  Json json;
  json["issuer"] = issuer;
  json["authorization_endpoint"] = issuer + "/oauth/authorize";
  json["token_endpoint"] = issuer + "/oauth/token";
  json["registration_endpoint"] = issuer + "/oauth/register";
  json["revocation_endpoint"] = issuer + "/oauth/revoke";
  json["scopes_supported"] = array_of({kScope, "offline_access"});
  json["response_types_supported"] = array_of({"code"});
  json["response_modes_supported"] = array_of({"query"});
  json["grant_types_supported"] = array_of({"authorization_code", "refresh_token"});
  json["code_challenge_methods_supported"] = array_of({"S256"});
  json["token_endpoint_auth_methods_supported"] = methods;
  json["revocation_endpoint_auth_methods_supported"] = methods;
  json["authorization_response_iss_parameter_supported"] = true;
  json["client_id_metadata_document_supported"] = false;
  return http::json_response(json);
}

Answer register_client(const OAuth& oauth, const Call& call) {
  return http::json_response(TRY(oauth.register_client(parse_json(call.body).value_or(Json()))), 201);
}

Answer authorize(const OAuth& oauth, const Site& site, const Call& call) {
  const auto next = TRY(oauth.authorize(TRY(http::parse_query(call.request.query)), site.url()));
  const auto* id = std::get_if<std::string>(&next);
  const std::string location =
      id != nullptr ? fmt("{}/#/consent/{}", site.url(), *id) : callback_url(std::get<Callback>(next), site);
  return http::Response{302, {{"Location", location}}};
}

/// The form, with the client's id and secret if they came by Basic authentication. Ours need no percent-decoding.
Result<Json> read_form(const Call& call) {
  constexpr std::string_view kScheme = "basic ";
  if (trim(call.body).starts_with('{')) {
    return fail(Code::invalid_request, "The body must be form-encoded, not JSON.");
  }
  Json form = TRY(http::parse_query(trim(call.body)));
  const std::string_view authorization = call.request.header("authorization").value_or("");
  if (ascii_lower(authorization).starts_with(kScheme)) {
    const std::string pair = decode_base64(trim(authorization.substr(kScheme.size()))).value_or("");
    const size_t colon = pair.find(':');
    form["client_id"] = pair.substr(0, colon);
    form["client_secret"] = pair.substr(colon + 1);
  }
  return form;
}

Answer token(const OAuth& oauth, const Site& site, const Call& call) {
  const access::TokenPair pair = TRY(oauth.token(TRY(read_form(call)), site.url()));
  Json json;
  json["access_token"] = pair.access_token;
  json["token_type"] = "Bearer";
  json["expires_in"] = pair.expires_in.count();
  json["refresh_token"] = pair.refresh_token;
  json["scope"] = fmt("{} offline_access", kScope);
  return http::json_response(json);
}

Answer revoke(const OAuth& oauth, const Call& call) {
  TRY(oauth.revoke(TRY(read_form(call))));
  return http::json_response(Json::object());
}

http::Response refuse_program(const http::Request&, const Error& error) {
  Json json;
  json["error"] = oauth_code(error);
  json["error_description"] = message_with_hint(error);
  http::Response response = http::json_response(json, http_status(error.code));
  if (response.status == 401) response.headers.emplace_back("WWW-Authenticate", R"(Basic realm="memoor")");
  return response;
}

http::Response refuse_browser(const http::Request&, const Error& error) {
  return {http_status(error.code),
          {{"Content-Type", "text/plain; charset=utf-8"}},
          fmt("Memoor cannot connect this app. Memoor 无法连接此应用。\n\n{}\n", message_with_hint(error))};
}

/// No cookie counts on these routes, so a client that runs in any site's page may call them.
Route open_route(std::string method, std::string path, Handle handle) {
  return {.method = std::move(method),
          .path = std::move(path),
          .handle =
              [handle = std::move(handle)](Call& call) {
                call.exchange.add_header("Cache-Control", "no-store");
                return handle(call);
              },
          .credential = Credential::none,
          .body_limit = kBodyLimit,
          .origins = {"*"},
          .refuse = refuse_program};
}

}  // namespace

Routes oauth_routes(OAuth oauth, const Site& site) {
  Route asking = open_route("GET", "/oauth/authorize", [=, &site](Call& call) { return authorize(oauth, site, call); });
  asking.origins.clear();
  asking.refuse = refuse_browser;
  Routes routes = {
      throttled(Counted::calls, std::move(asking)),
      throttled(Counted::calls,
                open_route("POST", "/oauth/register", [=](Call& call) { return register_client(oauth, call); })),
      throttled(Counted::refusals,
                open_route("POST", "/oauth/token", [=, &site](Call& call) { return token(oauth, site, call); })),
      throttled(Counted::refusals,
                open_route("POST", "/oauth/revoke", [=](Call& call) { return revoke(oauth, call); })),
  };
  for (const std::string_view suffix : {std::string_view(), kDefaultResource}) {
    routes.push_back(
        throttled(Counted::lookups, open_route("GET", fmt("{}{}", kResourceMetadata, suffix),
                                               [&site](Call& call) { return describe_resource(site, call); })));
    routes.push_back(throttled(Counted::lookups, open_route("GET", fmt("{}{}", kServerMetadata, suffix),
                                                            [&site](Call&) { return describe_server(site); })));
  }
  return routes;
}

std::string challenge(const Site& site, const http::Request& request) {
  if (!request.path.starts_with(kDefaultResource) || site.url().empty()) return R"(Bearer realm="memoor")";
  const bool has_token = trim(request.header("authorization").value_or("")).contains(' ');
  return fmt(R"(Bearer {}resource_metadata="{}{}{}", scope="{}")", has_token ? R"(error="invalid_token", )" : "",
             resource_origin(site, request), kResourceMetadata, kDefaultResource, kScope);
}

std::string callback_url(const Callback& callback, const Site& site) {
  std::string url = callback.uri;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) url += fmt("{}{}={}", url.contains('?') ? '&' : '?', name, http::percent_encode(value));
  };
  add("code", callback.code);
  if (callback.error) {
    add("error", oauth_code(*callback.error));
    add("error_description", callback.error->message);
  }
  add("state", callback.state);
  add("iss", site.url());
  return url;
}

}  // namespace memoor::api
