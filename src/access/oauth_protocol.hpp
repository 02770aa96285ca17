#pragma once

// OAuth 2.1's parameters, errors and addresses. `issuer` is always the server's own URL.

#include <map>
#include <optional>

#include "support/error.hpp"

namespace memoor::access {

/// The path, below the issuer, that a token is for unless its client asks for the whole server.
inline constexpr std::string_view kDefaultResource = "/mcp";

/// A request's parameters. Unknown ones are ignored.
struct OAuthParameters {
  /// A parameter that was repeated has no value.
  std::map<std::string, std::optional<std::string>> values;

  /// Empty if the parameter is missing.
  Result<std::string> get(const std::string& name) const;
  Result<std::string> require(const std::string& name) const;
  /// The canonical form of `resource`, which must be on this server. Empty if the request names none.
  Result<std::string> resource(std::string_view issuer) const;
};

/// An error whose `oauth_code` is `code`. The protocol allows only ASCII in the message, and no double quote.
[[nodiscard]] std::unexpected<Error> oauth_error(std::string_view code, Message message);

/// The protocol's name for any error, such as `invalid_grant`.
std::string oauth_code(const Error& error);

/// Whether a browser may be sent there with a code: `https`, or `http` on loopback.
bool is_safe_redirect(std::string_view uri);

/// The two must be equal, except for the port of `http` on loopback, which a native app picks anew each time.
bool redirect_matches(std::string_view registered, std::string_view asked);

/// The part of a safe redirect that the owner is shown.
std::string redirect_host(std::string_view uri);

/// One spelling for a resource, whatever the case of its host, its default port, its name for loopback, its query or
/// its last slash. Empty if it is not an `http` or `https` URL.
std::string canonical_resource(std::string_view url);

}  // namespace memoor::access
