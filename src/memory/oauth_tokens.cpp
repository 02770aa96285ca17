// Issuing, rotating, revoking and checking OAuth tokens.

#include "access/oauth_uris.hpp"
#include "memory/as_owner.hpp"
#include "memory/oauth_state.hpp"
#include "support/format.hpp"

namespace memoor {
namespace {

using access::OAuthGrant;
using access::Registration;
using access::TokenPair;

Result<std::string> required(const Json& request, const char* name) {
  std::string value = TRY(parameter(request, name));
  if (value.empty()) return oauth_error("invalid_request", fmt("`{}` is missing.", name));
  return value;
}

std::unexpected<Error> invalid_grant(std::string message) { return oauth_error("invalid_grant", std::move(message)); }

Result<Registration> identify(access::OAuthStore& store, const Json& request) {
  auto client = TRY(store.registration(TRY(parameter(request, "client_id"))));
  if (!client) return oauth_error("invalid_client", "`client_id` is not registered here.");
  if (!client->secret_hash.empty() && client->secret_hash != sha256(TRY(parameter(request, "client_secret")))) {
    constexpr const char* kWrong = "The client's secret is missing or wrong.";
    store.note_error(client->id, kWrong);
    return oauth_error("invalid_client", kWrong);
  }
  return *std::move(client);
}

/// Revokes the grant's client too, so that the owner's list tells the truth.
Result<> end_grant(Core& core, const OAuthGrant& grant, const char* operation) {
  TRY(core.oauth->store.remove_grant(grant));
  const auto client = TRY(core.registry->holder_of_hash(grant.anchor));
  if (!client) return {};
  TRY(core.registry->revoke(client->name));
  const access::Attempt attempt{.time = now(),
                                .caller = client->name,
                                .operation = operation,
                                .target = client->listed_name(),
                                .result = "applied"};
  core.audit->add({&attempt, 1});
  return {};
}

/// The grant of a family, if this client may have new tokens from it here.
Result<OAuthGrant> live_grant(Core& core, const Registration& client, std::string_view family, const Json& request,
                              std::string_view issuer) {
  auto grant = TRY(core.oauth->store.grant_of_family(family));
  if (!grant || grant->registration != client.id) return invalid_grant("The grant is unknown, or has ended.");
  if (!admit(core, TRY(core.registry->holder_of_hash(grant->anchor)))) {
    return invalid_grant("The owner has revoked this client, or it has expired.");
  }
  if (!(grant->resource + "/").starts_with(access::canonical_resource(issuer) + "/")) {
    return invalid_grant("The server's address has changed since this client connected.");
  }
  // Whichever of our resources it names, the token is for the one that was granted.
  TRY(read_resource(request, issuer));
  return *std::move(grant);
}

Result<TokenPair> redeem_code(Core& core, const Registration& client, const Json& request, std::string_view issuer) {
  OAuthState& state = *core.oauth;
  AuthorizationCode* code = state.codes.find(TRY(required(request, "code")));
  if (code == nullptr) return invalid_grant("The code is unknown, or has expired.");
  if (sha256(TRY(required(request, "code_verifier"))) != code->request.challenge) {
    return invalid_grant("`code_verifier` does not match the challenge.");
  }
  if (const auto uri = TRY(parameter(request, "redirect_uri")); !uri.empty() && uri != code->request.redirect_uri) {
    return invalid_grant("`redirect_uri` is not the one that the code was sent to.");
  }
  const OAuthGrant grant = TRY(live_grant(core, client, code->family, request, issuer));
  if (code->used) {
    TRY(end_grant(core, grant, "OAUTH_REPLAY"));
    return invalid_grant("The code was used twice, so the client is revoked.");
  }
  TRY(state.store.note_step(client.id, access::Step::token_issued));
  TokenPair pair = TRY(state.store.issue(code->family));
  code->used = true;
  return pair;
}

Result<TokenPair> refresh(Core& core, const Registration& client, const Json& request, std::string_view issuer) {
  const std::string token = TRY(required(request, "refresh_token"));
  const OAuthGrant grant = TRY(live_grant(core, client, access::OAuthStore::family_of(token), request, issuer));
  if (auto pair = TRY(core.oauth->store.rotate(token))) return *std::move(pair);
  TRY(end_grant(core, grant, "OAUTH_REPLAY"));
  return invalid_grant("The refresh token was replaced or has expired, so the client is revoked.");
}

Result<TokenPair> trade(Core& core, const Registration& client, const Json& request, std::string_view issuer) {
  const std::string type = TRY(required(request, "grant_type"));
  if (type == "authorization_code") return redeem_code(core, client, request, issuer);
  if (type == "refresh_token") return refresh(core, client, request, issuer);
  return oauth_error("unsupported_grant_type", "`grant_type` must be `authorization_code` or `refresh_token`.");
}

}  // namespace

Result<TokenPair> OAuth::token(const Json& request, std::string_view issuer) const {
  OAuthState& state = *core_.oauth;
  const std::scoped_lock lock(state.mutex);
  const Registration client = TRY(identify(state.store, request));
  auto pair = trade(core_, client, request, issuer);
  if (!pair) state.store.note_error(client.id, pair.error().message);
  return pair;
}

Result<> OAuth::revoke(const Json& request) const {
  access::OAuthStore& store = core_.oauth->store;
  const std::scoped_lock lock(core_.oauth->mutex);
  const Registration client = TRY(identify(store, request));
  const std::string token = TRY(required(request, "token"));
  const std::string_view family = access::OAuthStore::family_of(token);
  const auto grant = TRY(family.empty() ? store.grant_of_access_token(token) : store.grant_of_family(family));
  if (!grant || grant->registration != client.id) return {};
  return family.empty() ? store.remove_token(token) : end_grant(core_, *grant, "OAUTH_REVOKE");
}

Result<access::Client> OAuth::authenticate(std::string_view token, std::string_view url) const {
  access::OAuthStore& store = core_.oauth->store;
  const std::scoped_lock lock(core_.oauth->mutex);
  const auto grant = TRY(store.grant_of_access_token(token));
  if (!grant) return fail(Code::unauthorized, "The access token is unknown, or has expired.", "Refresh it.");
  if (!(access::canonical_resource(url) + "/").starts_with(grant->resource + "/")) {
    return fail(Code::unauthorized, fmt("The access token is only for {}.", grant->resource));
  }
  access::Client client = TRY(admit(core_, TRY(core_.registry->holder_of_hash(grant->anchor))));
  // A full disk must not stop reads.
  (void)store.note_step(grant->registration, access::Step::connected);
  return client;
}

}  // namespace memoor
