#include "access/oauth_consent.hpp"

#include <re2/re2.h>

#include "support/text.hpp"

namespace memoor::access {
namespace {

constexpr size_t kMaxAppName = 200;
constexpr size_t kMaxState = 4'096;
constexpr std::string_view kDecideConsent = "decide who may connect";

Result<std::string> read_redirect(const OAuthParameters& request, const Registration& client) {
  std::string asked = TRY(request.get("redirect_uri"));
  if (asked.empty() && client.redirect_uris.size() == 1) return client.redirect_uris.front();
  const auto matches = [&](const std::string& known) { return redirect_matches(known, asked); };
  if (std::ranges::any_of(client.redirect_uris, matches)) return asked;
  return oauth_error("invalid_request",
                     msg("oauth.unregistered_redirect", "`redirect_uri` is not one that this client registered."));
}

/// Returns the PKCE challenge in hex.
Result<std::string> read_challenge(const OAuthParameters& request) {
  std::string challenge = TRY(request.get("code_challenge"));
  std::ranges::replace(challenge, '-', '+');
  std::ranges::replace(challenge, '_', '/');
  const std::string digest = decode_base64(challenge + "=").value_or("");
  if (digest.size() != 32 || TRY(request.get("code_challenge_method")) != "S256") {
    return oauth_error("invalid_request",
                       msg("oauth.pkce_required", "PKCE is required: send a `code_challenge` with the method S256."));
  }
  std::string hex;
  for (const unsigned char byte : digest) hex += fmt("{:02x}", byte);
  return hex;
}

/// Reads the parameters whose errors are sent back to the app's redirect.
Result<> read_access_terms(const OAuthParameters& request, std::string_view issuer, AuthorizationRequest& asked) {
  std::string state = TRY(request.get("state"));
  if (state.size() > kMaxState)
    return oauth_error("invalid_request", msg("oauth.state_too_long", "`state` is over {} bytes.", kMaxState));
  asked.state = std::move(state);
  if (TRY(request.get("response_type")) != "code") {
    return oauth_error("unsupported_response_type", msg("oauth.bad_response_type", "`response_type` must be `code`."));
  }
  asked.challenge = TRY(read_challenge(request));
  asked.resource = TRY(request.resource(issuer));
  if (asked.resource.empty()) asked.resource = canonical_resource(fmt("{}{}", issuer, kDefaultResource));
  return {};
}

/// Avoids the names of revoked clients too, because the owner could mistake the new client for the old one.
std::string suggest_name(Registry& registry, std::string claimed) {
  static const RE2 unfit(R"([^\pL\pN\pM._@()+-]+)");
  RE2::GlobalReplace(&claimed, unfit, " ");
  const std::string base = make_client({std::string(truncate(trim(claimed), 48))}).value_or(Client{.name = "app"}).name;
  std::string name = base;
  for (int number = 2; registry.named(name); ++number) name = fmt("{} {}", base, number);
  return name;
}

}  // namespace

Result<NewRegistration> OAuthConsent::register_app(const AppMetadata& app) {
  // Apps register every address that they might use, so an unsafe address is dropped and does not fail the request.
  std::vector<std::string> redirects;
  std::ranges::copy_if(app.redirect_uris, std::back_inserter(redirects), is_safe_redirect);
  if (redirects.empty()) {
    return oauth_error(
        "invalid_redirect_uri",
        msg("oauth.bad_redirect_uris",
            "`redirect_uris` must list an https:// address, or an http:// one on loopback, with no fragment."));
  }
  const std::string secret = app.wants_secret ? random_name(40) : "";
  Registration registration{random_name(26), std::string(truncate(trim(app.name), kMaxAppName)), std::move(redirects),
                            app.wants_secret ? sha256(secret) : ""};
  if (registration.name.empty()) registration.name = redirect_host(registration.redirect_uris.front());
  const Lock lock(store_.mutex);
  TRY(store_.add(registration));
  return NewRegistration{std::move(registration), secret};
}

Result<std::variant<std::string, OAuthCallback>> OAuthConsent::authorize(const OAuthParameters& request,
                                                                         std::string_view issuer) {
  const Lock lock(store_.mutex);
  const auto client = TRY(store_.registration(TRY(request.get("client_id"))));
  if (!client) {
    return oauth_error(
        "invalid_request",
        msg("oauth.unregistered_app", "This app is not registered here. Remove its connection and add it again."));
  }
  const auto redirect = read_redirect(request, *client);
  if (!redirect) store_.note_error(client->id, redirect.error().message);
  std::string redirect_uri = TRY(redirect);
  AuthorizationRequest asked{.registration = client->id,
                             .client_name = client->name,
                             .redirect_uri = std::move(redirect_uri),
                             .expires_at = now() + store_.lifetimes().consent};
  if (const auto read = read_access_terms(request, issuer, asked); !read) {
    store_.note_error(client->id, read.error().message);
    return OAuthCallback{.uri = asked.redirect_uri, .state = asked.state, .error = read.error()};
  }
  TRY(store_.note_step(client->id, ConnectionStep::asked));
  return waiting_.add(asked, asked.expires_at);
}

Result<ConsentPrompt> OAuthConsent::prompt(const Client& caller, std::string_view id) {
  TRY(require_role(caller, Role::owner, kDecideConsent));
  const Lock lock(store_.mutex);
  const AuthorizationRequest asked = TRY(find_waiting(id));
  return ConsentPrompt{asked.client_name, redirect_host(asked.redirect_uri), suggest_name(registry_, asked.client_name),
                       asked.expires_at};
}

Result<OAuthCallback> OAuthConsent::approve(const Client& caller, std::string_view id,
                                            const Result<NewClient>& request) {
  const auto client = request.and_then(make_client);
  return clients_.as_owner(
      caller, "OAUTH_APPROVE", client ? client->name : "", kDecideConsent, [&]() -> Result<OAuthCallback> {
        const Lock lock(store_.mutex);
        const AuthorizationRequest asked = TRY(find_waiting(id));
        TRY(check_oauth_rights(TRY(client)));
        const std::string client_token_hash = sha256(TRY(registry_.add(*client)));
        const std::string family = TRY(store_.add_grant(asked.registration, client_token_hash, asked.resource));
        waiting_.remove(id);
        return OAuthCallback{asked.redirect_uri, asked.state,
                             store_.codes.add({asked, family}, now() + store_.lifetimes().consent)};
      });
}

Result<OAuthCallback> OAuthConsent::deny(const Client& caller, std::string_view id) {
  return clients_.as_owner(caller, "OAUTH_DENY", "", kDecideConsent, [&]() -> Result<OAuthCallback> {
    const Lock lock(store_.mutex);
    const AuthorizationRequest asked = TRY(find_waiting(id));
    TRY(store_.note_step(asked.registration, ConnectionStep::denied));
    waiting_.remove(id);
    return OAuthCallback{asked.redirect_uri, asked.state, "",
                         oauth_error("access_denied", msg("oauth.denied", "The owner said no.")).error()};
  });
}

Result<std::vector<ConnectionProgress>> OAuthConsent::connections(const Client& caller) {
  TRY(require_role(caller, Role::owner, "list connections"));
  const Lock lock(store_.mutex);
  return store_.progress();
}

Result<AuthorizationRequest> OAuthConsent::find_waiting(std::string_view id) {
  if (const AuthorizationRequest* request = waiting_.find(id)) return *request;
  return fail(Code::not_found, msg("oauth.request_gone", "This request to connect has expired, or has been answered."),
              msg("oauth.start_again", "Start connecting again in the app."));
}

}  // namespace memoor::access
