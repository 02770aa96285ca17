// A client asks for access, and the owner decides.

#include <re2/re2.h>

#include "access/limits.hpp"
#include "access/oauth_uris.hpp"
#include "memory/as_owner.hpp"
#include "memory/oauth_limits.hpp"
#include "memory/oauth_state.hpp"
#include "memory/requests.hpp"
#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr size_t kMaxState = 4'096;
constexpr std::string_view kDecide = "decide who may connect";

Result<std::string> read_redirect(const Json& request, const access::Registration& client) {
  std::string asked = TRY(parameter(request, "redirect_uri"));
  if (asked.empty() && client.redirect_uris.size() == 1) return client.redirect_uris.front();
  const auto matches = [&](const std::string& known) { return access::redirect_matches(known, asked); };
  if (std::ranges::any_of(client.redirect_uris, matches)) return asked;
  return oauth_error("invalid_request", "`redirect_uri` is not one that this client registered.");
}

Result<std::string> read_challenge(const Json& request) {
  std::string challenge = TRY(parameter(request, "code_challenge"));
  std::ranges::replace(challenge, '-', '+');
  std::ranges::replace(challenge, '_', '/');
  const std::string digest = decode_base64(challenge + "=").value_or("");
  if (digest.size() != 32 || TRY(parameter(request, "code_challenge_method")) != "S256") {
    return oauth_error("invalid_request", "PKCE is required: send a `code_challenge` with the method S256.");
  }
  std::string hex;
  for (const unsigned char byte : digest) hex += fmt("{:02x}", byte);
  return hex;
}

/// Fills in what can be refused at the client's own address.
Result<> read_terms(const Json& request, std::string_view issuer, Authorization& asked) {
  std::string state = TRY(parameter(request, "state"));
  if (state.size() > kMaxState) return oauth_error("invalid_request", fmt("`state` is over {} bytes.", kMaxState));
  asked.state = std::move(state);
  if (TRY(parameter(request, "response_type")) != "code") {
    return oauth_error("unsupported_response_type", "`response_type` must be `code`.");
  }
  asked.challenge = TRY(read_challenge(request));
  asked.resource = TRY(read_resource(request, issuer));
  if (asked.resource.empty()) asked.resource = access::canonical_resource(fmt("{}{}", issuer, kDefaultResource));
  return {};
}

Result<Authorization> waiting(OAuthState& state, std::string_view id) {
  if (const Authorization* request = state.requests.find(id)) return *request;
  return fail(Code::not_found, "This request to connect has expired, or has been answered.",
              "Start connecting again in the app.");
}

/// Not even a revoked client's name, since the owner would take the newcomer for that one.
std::string suggest_name(access::Registry& registry, std::string claimed) {
  static const RE2 unfit(R"([^\pL\pN\pM._@()+-]+)");
  RE2::GlobalReplace(&claimed, unfit, " ");
  Json client;
  client["name"] = truncate(trim(claimed), 48);
  const std::string base = access::read_new_client(client, now()).value_or(access::Client{.name = "app"}).name;
  std::string name = base;
  for (int number = 2; registry.named(name); ++number) name = fmt("{} {}", base, number);
  return name;
}

}  // namespace

Json to_json(const Consent& consent) {
  Json json;
  json["id"] = consent.id;
  json["client_name"] = consent.client_name;
  json["redirect_host"] = consent.redirect_host;
  json["suggested_name"] = consent.suggested_name;
  json["expires_at"] = format_instant(consent.expires_at);
  return json;
}

Result<std::variant<std::string, Callback>> OAuth::authorize(const Json& request, std::string_view issuer) const {
  OAuthState& state = *core_.oauth;
  const std::scoped_lock lock(state.mutex);
  const auto client = TRY(state.store.registration(TRY(parameter(request, "client_id"))));
  if (!client) {
    return oauth_error("invalid_request", "This app is not registered here. Remove its connection and add it again.");
  }
  const auto redirect = read_redirect(request, *client);
  if (!redirect) state.store.note_error(client->id, redirect.error().message);
  Authorization asked{.registration = client->id,
                      .client_name = client->name,
                      .redirect_uri = TRY(redirect),
                      .expires_at = now() + core_.options.lifetimes.consent};
  if (const auto read = read_terms(request, issuer, asked); !read) {
    state.store.note_error(client->id, read.error().message);
    return Callback{.uri = asked.redirect_uri, .state = asked.state, .error = read.error()};
  }
  TRY(state.store.note_step(client->id, access::Step::asked));
  return state.requests.add(asked, asked.expires_at);
}

Result<Consent> OAuth::consent(const access::Client& caller, std::string_view id) const {
  TRY(require_role(caller, access::Role::owner, kDecide));
  const std::scoped_lock lock(core_.oauth->mutex);
  const Authorization asked = TRY(waiting(*core_.oauth, id));
  return Consent{std::string(id), asked.client_name, access::redirect_host(asked.redirect_uri),
                 suggest_name(*core_.registry, asked.client_name), asked.expires_at};
}

Result<Callback> OAuth::approve(const access::Client& caller, std::string_view id, const Json& request) const {
  OAuthState& state = *core_.oauth;
  const auto client = access::read_new_client(or_empty(request), now());
  return as_owner(core_, caller, "OAUTH_APPROVE", client ? client->name : "", kDecide, [&]() -> Result<Callback> {
    const std::scoped_lock lock(state.mutex);
    const Authorization asked = TRY(waiting(state, id));
    TRY(check_oauth_rights(TRY(client)));
    const std::string anchor = sha256(TRY(core_.registry->add(*client)));
    const std::string family = TRY(state.store.add_grant(asked.registration, anchor, asked.resource));
    state.requests.remove(id);
    return Callback{asked.redirect_uri, asked.state,
                    state.codes.add({asked, family}, now() + core_.options.lifetimes.consent)};
  });
}

Result<Callback> OAuth::deny(const access::Client& caller, std::string_view id) const {
  OAuthState& state = *core_.oauth;
  return as_owner(core_, caller, "OAUTH_DENY", "", kDecide, [&]() -> Result<Callback> {
    const std::scoped_lock lock(state.mutex);
    const Authorization asked = TRY(waiting(state, id));
    TRY(state.store.note_step(asked.registration, access::Step::denied));
    state.requests.remove(id);
    return Callback{asked.redirect_uri, asked.state, "", oauth_error("access_denied", "The owner said no.").error()};
  });
}

Result<std::vector<access::Progress>> OAuth::connections(const access::Client& caller) const {
  TRY(require_role(caller, access::Role::owner, "list connections"));
  const std::scoped_lock lock(core_.oauth->mutex);
  return core_.oauth->store.progress();
}

}  // namespace memoor
