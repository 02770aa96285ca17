#include "access/oauth_tokens.hpp"

#include "support/text.hpp"

namespace memoor::access {
namespace {

std::unexpected<Error> invalid_grant(Message message) { return oauth_error("invalid_grant", std::move(message)); }

}  // namespace

Result<TokenPair> OAuthTokens::exchange(const OAuthParameters& request, std::string_view issuer) const {
  const Lock lock(store_.mutex);
  const Registration app = TRY(identify_app(request));
  auto pair = issue({app, request, issuer});
  if (!pair) store_.note_error(app.id, pair.error().message);
  return pair;
}

Result<> OAuthTokens::revoke(const OAuthParameters& request) const {
  const Lock lock(store_.mutex);
  const Registration app = TRY(identify_app(request));
  const std::string token = TRY(request.require("token"));
  const std::string_view family = OAuthStore::family_of(token);
  const auto grant = TRY(family.empty() ? store_.grant_of_access_token(token) : store_.grant_of_family(family));
  if (!grant || grant->registration != app.id) return {};
  return family.empty() ? store_.remove_token(token) : end_grant(*grant, "OAUTH_REVOKE");
}

Result<Client> OAuthTokens::authenticate(std::string_view token, std::string_view url) const {
  const Lock lock(store_.mutex);
  const auto grant = TRY(store_.grant_of_access_token(token));
  if (!grant)
    return fail(Code::unauthorized, msg("oauth.unknown_access_token", "The access token is unknown, or has expired."),
                msg("oauth.refresh_token", "Refresh it."));
  if (!(canonical_resource(url) + "/").starts_with(grant->resource + "/")) {
    return fail(Code::unauthorized, msg("oauth.wrong_resource", "The access token is only for {}.", grant->resource));
  }
  Client client = TRY(clients_.admit(TRY(registry_.client_of_token_hash(grant->client_token_hash))));
  // A full disk must not stop reads.
  (void)store_.note_step(grant->registration, ConnectionStep::connected);
  return client;
}

Result<Registration> OAuthTokens::identify_app(const OAuthParameters& request) const {
  auto app = TRY(store_.registration(TRY(request.get("client_id"))));
  if (!app) return oauth_error("invalid_client", msg("oauth.unknown_client_id", "`client_id` is not registered here."));
  if (!app->secret_hash.empty() && app->secret_hash != sha256(TRY(request.get("client_secret")))) {
    static const Message kWrong = msg("oauth.wrong_secret", "The client's secret is missing or wrong.");
    store_.note_error(app->id, kWrong);
    return oauth_error("invalid_client", kWrong);
  }
  return *std::move(app);
}

Result<TokenPair> OAuthTokens::issue(const TokenRequest& request) const {
  const std::string type = TRY(request.parameters.require("grant_type"));
  if (type == "authorization_code") return redeem_code(request);
  if (type == "refresh_token") return refresh(request);
  return oauth_error("unsupported_grant_type",
                     msg("oauth.bad_grant_type", "`grant_type` must be `authorization_code` or `refresh_token`."));
}

Result<TokenPair> OAuthTokens::redeem_code(const TokenRequest& request) const {
  const OAuthParameters& parameters = request.parameters;
  AuthorizationCode* code = store_.codes.find(TRY(parameters.require("code")));
  if (code == nullptr) return invalid_grant(msg("oauth.unknown_code", "The code is unknown, or has expired."));
  if (sha256(TRY(parameters.require("code_verifier"))) != code->request.challenge) {
    return invalid_grant(msg("oauth.wrong_verifier", "`code_verifier` does not match the challenge."));
  }
  if (const auto uri = TRY(parameters.get("redirect_uri")); !uri.empty() && uri != code->request.redirect_uri) {
    return invalid_grant(msg("oauth.wrong_redirect", "`redirect_uri` is not the one that the code was sent to."));
  }
  const OAuthGrant grant = TRY(usable_grant(request, code->family));
  if (code->used) {
    TRY(end_grant(grant, "OAUTH_REPLAY"));
    return invalid_grant(msg("oauth.code_reused", "The code was used twice, so the client is revoked."));
  }
  TRY(store_.note_step(request.app.id, ConnectionStep::token_issued));
  TokenPair pair = TRY(store_.issue(code->family));
  code->used = true;
  return pair;
}

Result<TokenPair> OAuthTokens::refresh(const TokenRequest& request) const {
  const std::string token = TRY(request.parameters.require("refresh_token"));
  const OAuthGrant grant = TRY(usable_grant(request, OAuthStore::family_of(token)));
  if (auto pair = TRY(store_.rotate(token))) return *std::move(pair);
  // Several sessions of one client share a grant, so an old token is no proof of theft. The newest token stays good.
  if (const auto client = TRY(registry_.client_of_token_hash(grant.client_token_hash))) {
    audit_.add(client->name, "OAUTH_REPLAY", client->listed_name(), name_of(Code::unauthorized));
  }
  return invalid_grant(msg("oauth.stale_refresh_token", "The refresh token was replaced or has expired."));
}

Result<OAuthGrant> OAuthTokens::usable_grant(const TokenRequest& request, std::string_view family) const {
  auto grant = TRY(store_.grant_of_family(family));
  if (!grant || grant->registration != request.app.id)
    return invalid_grant(msg("oauth.unknown_grant", "The grant is unknown, or has ended."));
  if (!clients_.admit(TRY(registry_.client_of_token_hash(grant->client_token_hash)))) {
    return invalid_grant(msg("oauth.client_revoked", "The owner has revoked this client, or it has expired."));
  }
  if (!(grant->resource + "/").starts_with(canonical_resource(request.issuer) + "/")) {
    return invalid_grant(msg("oauth.address_changed", "The server's address has changed since this client connected."));
  }
  // The request may name any resource of this server. The token is still only for the resource that was granted.
  TRY(request.parameters.resource(request.issuer));
  return *std::move(grant);
}

Result<> OAuthTokens::end_grant(const OAuthGrant& grant, std::string_view operation) const {
  TRY(store_.remove_grant(grant));
  const auto client = TRY(registry_.client_of_token_hash(grant.client_token_hash));
  if (!client) return {};
  TRY(registry_.revoke(client->name));
  audit_.add(client->name, operation, client->listed_name());
  return {};
}

}  // namespace memoor::access
