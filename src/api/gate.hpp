#pragma once

#include "access/oauth_tokens.hpp"
#include "access/sign_ins.hpp"
#include "api/route.hpp"
#include "api/site.hpp"
#include "http/message.hpp"

namespace memoor::api {

/// The name of the sign-in cookie, and `=`.
std::string cookie_prefix(const access::SignIns& sign_ins);

/// The sign-in of the request's cookie. Only the gate decides whether the request may rely on it.
Result<access::SignIn> sign_in_of(access::SignIns& sign_ins, const http::Request& request);

/// Checks where a request comes from, and authenticates its caller. Each feature checks the caller's rights itself.
class Gate {
 public:
  /// The options must have passed `check_options`.
  Gate(const access::Clients& clients, access::SignIns& sign_ins, const access::OAuthTokens& oauth,
       const ListenOptions& options, const Site& site);

  /// Refuses a foreign `Host`, which stops DNS rebinding, and an `Origin` that is not the server's, not on loopback and
  /// not allowed by the route. A browser extension may call the routes that take a token. `route` may be null.
  Result<> check_site(const http::Request& request, const Route* route) const;

  /// For a request that has passed `check_site`.
  Result<access::Client> identify(const http::Request& request, Credential credential) const;

 private:
  bool is_our_host(const std::string& host) const;
  bool trusts(const http::Request& request) const { return trust_local_ && request.peer == http::Peer::loopback; }
  Result<access::Client> identify_page(const http::Request& request) const;
  Result<access::Client> identify_without_token(const http::Request& request) const;

  const access::Clients& clients_;
  access::SignIns& sign_ins_;
  const access::OAuthTokens& oauth_;
  const Site& site_;
  std::string host_;
  std::optional<http::Origin> public_origin_;
  bool trust_local_;
};

}  // namespace memoor::api
