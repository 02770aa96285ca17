#pragma once

#include <optional>

#include "access/oauth.hpp"
#include "access/sign_ins.hpp"
#include "api/site.hpp"
#include "http/address.hpp"

namespace memoor::api {

/// Decides whether a request may be here at all, and who makes it. What they may do is for the service to say.
class Gate {
 public:
  /// The options must have passed `check_options`. `site` must outlive the gate.
  Gate(const Service& service, const ListenOptions& options, const Site& site);

  /// Refuses a `Host` that is not ours, which is how a site would reach us by rebinding its name, and an `Origin` that
  /// is neither ours, on loopback, nor named by the route. `route` may be null.
  Result<> check_site(const http::Request& request, const Route* route) const;

  /// For a request that has passed `check_site`.
  Result<access::Client> identify(const http::Request& request, Credential credential) const;

 private:
  bool is_our_host(const std::string& host) const;
  bool trusts(const http::Request& request) const { return trust_local_ && request.peer == http::Peer::loopback; }
  Result<access::Client> identify_page(const http::Request& request) const;
  Result<access::Client> identify_without_token(const http::Request& request) const;

  Admin admin_;
  SignIns sign_ins_;
  OAuth oauth_;
  const Site& site_;
  std::string host_;
  std::optional<http::Origin> public_origin_;
  bool trust_local_;
};

}  // namespace memoor::api
