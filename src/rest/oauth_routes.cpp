// OAuth 2.1 over HTTP: discovery and the endpoints that apps call, and the routes on which the owner decides.

#include "access/oauth_consent.hpp"
#include "access/oauth_tokens.hpp"
#include "api/schema.hpp"
#include "api/site.hpp"
#include "api/throttle.hpp"
#include "http/message.hpp"
#include "rest/client_requests.hpp"
#include "rest/routes.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace memoor::rest {
namespace {

constexpr const char* kServerMetadataPath = "/.well-known/oauth-authorization-server";
constexpr size_t kOAuthBodyLimit = size_t{16} * 1024;

Answer describe_resource(const api::Site& site, const api::Call& call) {
  Json json;
  json["resource"] = fmt("{}{}", site.url_as_requested(call.request), access::kDefaultResource);
  json["resource_name"] = "Memoor";
  json["authorization_servers"].push_back(site.url());
  json["scopes_supported"] = Json::array({api::kOAuthScope});
  json["bearer_methods_supported"] = Json::array({"header"});
  return http::json_response(json);
}

Answer describe_server(const api::Site& site) {
  const std::string issuer = site.url();
  const Json methods = Json::array({"none", "client_secret_post", "client_secret_basic"});
  Json json;
  json["issuer"] = issuer;
  json["authorization_endpoint"] = issuer + "/oauth/authorize";
  json["token_endpoint"] = issuer + "/oauth/token";
  json["registration_endpoint"] = issuer + "/oauth/register";
  json["revocation_endpoint"] = issuer + "/oauth/revoke";
  json["scopes_supported"] = Json::array({api::kOAuthScope, "offline_access"});
  json["response_types_supported"] = Json::array({"code"});
  json["response_modes_supported"] = Json::array({"query"});
  json["grant_types_supported"] = Json::array({"authorization_code", "refresh_token"});
  json["code_challenge_methods_supported"] = Json::array({"S256"});
  json["token_endpoint_auth_methods_supported"] = methods;
  json["revocation_endpoint_auth_methods_supported"] = methods;
  json["authorization_response_iss_parameter_supported"] = true;
  json["client_id_metadata_document_supported"] = false;
  return http::json_response(json);
}

Answer register_app(access::OAuthConsent& consent, const api::Call& call) {
  Json body = parse_json(call.body).value_or(Json());
  const auto is_text = [&](const char* name) { return body[name].is_null() || body[name].is_string(); };
  if (!body.is_object() || !is_text("client_name") || !is_text("token_endpoint_auth_method")) {
    return access::oauth_error(
        "invalid_client_metadata",
        msg("oauth.bad_registration",
            "The body must be a JSON object, whose `client_name` and `token_endpoint_auth_method` are text."));
  }
  const Json method = body["token_endpoint_auth_method"];
  access::AppMetadata app{.wants_secret = method == "client_secret_post" || method == "client_secret_basic"};
  if (body["client_name"].is_string()) body["client_name"].get_to(app.name);
  if (const Json& uris = body["redirect_uris"]; uris.is_array()) {
    for (const Json& uri : uris) {
      if (uri.is_string()) app.redirect_uris.push_back(uri.get<std::string>());
    }
  }
  const auto [registration, secret] = TRY(consent.register_app(app));
  Json json;
  json["client_id"] = registration.id;
  json["client_id_issued_at"] = now().time_since_epoch().count();
  if (app.wants_secret) {
    json["client_secret"] = secret;
    json["client_secret_expires_at"] = 0;
  }
  json["client_name"] = registration.name;
  json["redirect_uris"] = registration.redirect_uris;
  json["token_endpoint_auth_method"] = app.wants_secret ? method : Json("none");
  json["grant_types"] = Json::array({"authorization_code", "refresh_token"});
  json["response_types"] = Json::array({"code"});
  return http::json_response(json, 201);
}

Result<access::OAuthParameters> parse_oauth_parameters(std::string_view encoded) {
  const Json fields = TRY(http::parse_query(encoded));
  access::OAuthParameters parameters;
  for (auto field = fields.begin(); field != fields.end(); ++field) {
    parameters.values[field.key()] = field->is_string() ? std::optional(field->get<std::string>()) : std::nullopt;
  }
  return parameters;
}

/// The address that sends the browser back to the app.
std::string callback_url(const access::OAuthCallback& callback, const api::Site& site) {
  std::string url = callback.uri;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) url += fmt("{}{}={}", url.contains('?') ? '&' : '?', name, http::percent_encode(value));
  };
  add("code", callback.code);
  if (callback.error) {
    add("error", access::oauth_code(*callback.error));
    add("error_description", callback.error->message);
  }
  add("state", callback.state);
  add("iss", site.url());
  return url;
}

Answer authorize_app(access::OAuthConsent& consent, const api::Site& site, const api::Call& call) {
  const auto next = TRY(consent.authorize(TRY(parse_oauth_parameters(call.request.query)), site.url()));
  const auto* id = std::get_if<std::string>(&next);
  const std::string location = id != nullptr ? fmt("{}/#/consent/{}", site.url(), *id)
                                             : callback_url(std::get<access::OAuthCallback>(next), site);
  return http::Response{302, {{"Location", location}}};
}

/// The form, with the client's id and secret if they came by Basic authentication. Memoor's ids and secrets
/// need no percent-decoding.
Result<access::OAuthParameters> read_oauth_form(const api::Call& call) {
  constexpr std::string_view kScheme = "basic ";
  if (trim(call.body).starts_with('{')) {
    return fail(Code::invalid_request, msg("oauth.not_a_form", "The body must be form-encoded, not JSON."));
  }
  auto form = TRY(parse_oauth_parameters(trim(call.body)));
  const std::string_view authorization = call.request.header("authorization").value_or("");
  if (ascii_lower(authorization).starts_with(kScheme)) {
    const std::string pair = decode_base64(trim(authorization.substr(kScheme.size()))).value_or("");
    const size_t colon = pair.find(':');
    form.values["client_id"] = pair.substr(0, colon);
    form.values["client_secret"] = pair.substr(colon + 1);
  }
  return form;
}

Answer issue_tokens(const access::OAuthTokens& tokens, const api::Site& site, const api::Call& call) {
  const access::TokenPair pair = TRY(tokens.exchange(TRY(read_oauth_form(call)), site.url()));
  Json json;
  json["access_token"] = pair.access_token;
  json["token_type"] = "Bearer";
  json["expires_in"] = pair.expires_in.count();
  json["refresh_token"] = pair.refresh_token;
  json["scope"] = fmt("{} offline_access", api::kOAuthScope);
  return http::json_response(json);
}

Answer revoke_token(const access::OAuthTokens& tokens, const api::Call& call) {
  TRY(tokens.revoke(TRY(read_oauth_form(call))));
  return http::json_response(Json::object());
}

http::Response refuse_app(const http::Request&, const Error& error) {
  Json json;
  json["error"] = access::oauth_code(error);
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

/// These routes ignore cookies, so an app that runs in any site's page may call them.
api::Route oauth_endpoint(std::string method, std::string path, std::function<Answer(const api::Call&)> handle) {
  return {.method = std::move(method),
          .path = std::move(path),
          .handle =
              [handle = std::move(handle)](api::Call& call) {
                call.exchange.add_header("Cache-Control", "no-store");
                return handle(call);
              },
          .credential = api::Credential::none,
          .body_limit = kOAuthBodyLimit,
          .origins = {"*"},
          .refuse = refuse_app};
}

Answer respond_with_redirect(const Result<access::OAuthCallback>& callback, const api::Site& site) {
  const std::string url = callback_url(TRY(callback), site);
  return http::json_response({{"redirect_to", url}});
}

Answer show_consent_prompt(access::OAuthConsent& consent, const JsonCall& call) {
  const access::ConsentPrompt prompt = TRY(consent.prompt(call.caller, call.id));
  return http::json_response({{"id", call.id},
                              {"client_name", prompt.client_name},
                              {"redirect_host", prompt.redirect_host},
                              {"suggested_name", prompt.suggested_name},
                              {"expires_at", format_instant(prompt.expires_at)}});
}

Answer list_connections(access::OAuthConsent& consent, const JsonCall& call) {
  Json all = Json::array();
  for (const access::ConnectionProgress& progress : TRY(consent.connections(call.caller))) {
    all.push_back({{"client_name", progress.client_name},
                   {"last_step", name_of(progress.last_step)},
                   {"at", format_instant(progress.at)},
                   {"error", or_null(progress.error)},
                   {"error_keyed", progress.error.keyed()}});
  }
  return http::json_response({{"connections", std::move(all)}});
}

}  // namespace

void add_oauth_routes(RouteList& list, access::OAuthConsent& consent, const access::OAuthTokens& tokens,
                      const api::Site& site) {
  using api::Call, api::Counted;
  api::Route authorize =
      oauth_endpoint("GET", "/oauth/authorize", [&](const Call& call) { return authorize_app(consent, site, call); });
  authorize.origins.clear();
  authorize.refuse = refuse_browser;
  list.routes.push_back(api::throttled(Counted::calls, std::move(authorize)));

  const auto add = [&](Counted counted, const char* method, const std::string& path, auto handle) {
    list.routes.push_back(api::throttled(counted, oauth_endpoint(method, path, handle)));
  };
  add(Counted::calls, "POST", "/oauth/register", [&](const Call& call) { return register_app(consent, call); });
  add(Counted::refusals, "POST", "/oauth/token", [&](const Call& call) { return issue_tokens(tokens, site, call); });
  add(Counted::refusals, "POST", "/oauth/revoke", [&](const Call& call) { return revoke_token(tokens, call); });
  for (const std::string_view suffix : {std::string_view(), access::kDefaultResource}) {
    add(Counted::lookups, "GET", fmt("{}{}", api::kResourceMetadataPath, suffix),
        [&](const Call& call) { return describe_resource(site, call); });
    add(Counted::lookups, "GET", fmt("{}{}", kServerMetadataPath, suffix),
        [&](const Call&) { return describe_server(site); });
  }
}

void add_consent_routes(RouteList& list, access::OAuthConsent& consent, const api::Site& site) {
  list.add("GET", "/v1/authorizations/{id}",
           {.name = "get_authorization",
            .summary = "Read a request to connect by OAuth",
            .role = Role::owner,
            .reply = "Authorization"},
           [&](const JsonCall& call) { return show_consent_prompt(consent, call); });
  list.add("POST", "/v1/authorizations/{id}/approve",
           {.name = "approve_authorization",
            .summary = "Let it connect, as a new client with any role but `owner`",
            .role = Role::owner,
            .body = "NewClient",
            .reply = "Redirect"},
           [&](const JsonCall& call) {
             return respond_with_redirect(consent.approve(call.caller, call.id, parse_new_client(call.fields)), site);
           });
  list.add("POST", "/v1/authorizations/{id}/deny",
           {.name = "deny_authorization", .summary = "Turn it down", .role = Role::owner, .reply = "Redirect"},
           [&](const JsonCall& call) { return respond_with_redirect(consent.deny(call.caller, call.id), site); });
  list.add("GET", "/v1/connections",
           {.name = "list_connections",
            .summary = "Say how far the latest 100 OAuth clients got, newest first",
            .role = Role::owner,
            .reply = "Connections"},
           [&](const JsonCall& call) { return list_connections(consent, call); });
}

void add_consent_schemas(Json& all) {
  using namespace api::schema;
  all["Authorization"] = reply({{"id", text()},
                                {"client_name", text(), "The program's own claim, which proves nothing."},
                                {"redirect_host", text(), "Where an approval is sent."},
                                {"suggested_name", text(), "A name that no client has."},
                                {"expires_at", text()}});
  all["Redirect"] = reply({{"redirect_to", text(), "Where the browser goes next."}});
  all["Connections"] =
      reply({{"connections", list(reply({{"client_name", text()},
                                         {"last_step", choice(access::kConnectionStepNames)},
                                         {"at", text()},
                                         {"error", or_null(text()), "The first refusal since that step."},
                                         {"error_keyed", or_null(message())}}))}});
}

}  // namespace memoor::rest
