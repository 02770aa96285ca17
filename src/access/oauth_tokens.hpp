#pragma once

#include "access/clients.hpp"
#include "access/oauth_protocol.hpp"

namespace memoor::access {

/// The second half of OAuth: issues, refreshes, revokes and authenticates tokens. Any thread may call it.
class OAuthTokens {
 public:
  OAuthTokens(Registry& registry, AuditLog& audit, const Clients& clients, OAuthStore& store)
      : registry_(registry), audit_(audit), clients_(clients), store_(store) {}

  /// Exchanges an authorization code or a refresh token. A code that is used twice revokes the client, and so does a
  /// refresh token that has expired or is past its grace period.
  Result<TokenPair> exchange(const OAuthParameters& request, std::string_view issuer) const;

  /// Ends an access token. Given a refresh token, it revokes the client. An unknown token is not an error.
  Result<> revoke(const OAuthParameters& request) const;

  /// The client of an access token that was sent to `url`.
  Result<Client> authenticate(std::string_view token, std::string_view url) const;

 private:
  struct TokenRequest {
    const Registration& app;
    const OAuthParameters& parameters;
    std::string_view issuer;
  };

  Result<Registration> identify_app(const OAuthParameters& request) const REQUIRES(store_.mutex);
  Result<TokenPair> issue(const TokenRequest& request) const REQUIRES(store_.mutex);
  Result<TokenPair> redeem_code(const TokenRequest& request) const REQUIRES(store_.mutex);
  Result<TokenPair> refresh(const TokenRequest& request) const REQUIRES(store_.mutex);
  /// The grant of a family, if this request may have new tokens from it.
  Result<OAuthGrant> usable_grant(const TokenRequest& request, std::string_view family) const REQUIRES(store_.mutex);
  /// Also revokes the grant's client, so that the owner's list does not show the client as connected.
  Result<> end_grant(const OAuthGrant& grant, std::string_view operation) const REQUIRES(store_.mutex);

  Registry& registry_;
  AuditLog& audit_;
  const Clients& clients_;
  OAuthStore& store_;
};

}  // namespace memoor::access
