#pragma once

#include <atomic>

#include "api/listen_options.hpp"
#include "http/server.hpp"

namespace memoor::api {

/// There is only one OAuth scope, because the owner chooses a client's rights.
inline constexpr const char* kOAuthScope = "memory";
inline constexpr const char* kResourceMetadataPath = "/.well-known/oauth-protected-resource";

/// The address under which the server names itself, in links and to OAuth clients. A request cannot change it.
class Site {
 public:
  explicit Site(const ListenOptions& options);

  void set_port(uint16_t port) { port_ = port; }

  /// Empty if none is set.
  const std::string& public_url() const { return public_url_; }

  /// The public URL, else the address that it listens on, with no slash at the end. Empty if no port is open.
  std::string url() const;

  /// The page that signs a browser in with this code.
  std::string sign_in_url(std::string_view code) const;

  /// `url()`, spelled as the request spells it. OAuth clients expect the exact address that they were given, and
  /// loopback has several names.
  std::string url_as_requested(const http::Request& request) const;

  /// The `WWW-Authenticate` header of a 401, which tells an MCP client where OAuth begins.
  std::string challenge(const http::Request& request) const;

 private:
  std::string public_url_;
  std::string host_;
  std::atomic<uint16_t> port_;
};

}  // namespace memoor::api
