#include "access/oauth_protocol.hpp"

#include <re2/re2.h>

#include "support/text.hpp"

namespace memoor::access {
namespace {

/// Cursor's desktop app offers no other redirect.
constexpr std::string_view kCursorRedirect = "cursor://anysphere.cursor-mcp/oauth/callback";

/// The attachment of an `oauth_error`.
struct OAuthErrorCode {
  std::string name;
};

struct Uri {
  std::string scheme, host;
  /// With its colon.
  std::string port;
  /// The path and the query.
  std::string rest;

  bool is_loopback() const {
    return scheme == "http" && (host == "localhost" || host == "127.0.0.1" || host == "[::1]");
  }
  bool operator==(const Uri&) const = default;
};

/// Far stricter than a browser, so that the host which the owner reads is the one that a browser goes to: no user,
/// backslash, fragment, space or letter beyond ASCII.
std::optional<Uri> parse_uri(std::string_view text) {
  static const RE2 shape(R"(([A-Za-z]+)://([\w.-]+|\[[0-9A-Fa-f:]+\])(:\d{1,5})?([/?][!"$-\[\]-~]*)?)");
  Uri uri;
  if (!RE2::FullMatch(text, shape, &uri.scheme, &uri.host, &uri.port, &uri.rest)) return std::nullopt;
  uri.scheme = ascii_lower(uri.scheme);
  uri.host = ascii_lower(uri.host);
  return uri;
}

}  // namespace

Result<std::string> OAuthParameters::get(const std::string& name) const {
  const auto found = values.find(name);
  if (found == values.end()) return "";
  if (const auto& value = found->second) return *value;
  return oauth_error("invalid_request", msg("oauth.repeated_parameter", "`{}` must be given once, as text.", name));
}

Result<std::string> OAuthParameters::require(const std::string& name) const {
  std::string value = TRY(get(name));
  if (value.empty()) return oauth_error("invalid_request", msg("oauth.missing_parameter", "`{}` is missing.", name));
  return value;
}

Result<std::string> OAuthParameters::resource(std::string_view issuer) const {
  const std::string named = TRY(get("resource"));
  if (named.empty()) return "";
  std::string wanted = canonical_resource(named);
  const std::string server = canonical_resource(issuer);
  if (!wanted.empty() && (wanted == server || wanted == fmt("{}{}", server, kDefaultResource))) return wanted;
  return oauth_error("invalid_target", msg("oauth.bad_resource",
                                           "`resource` must be {}{}. If clients use another address, give it to "
                                           "Memoor as --public-url.",
                                           issuer, kDefaultResource));
}

std::unexpected<Error> oauth_error(std::string_view code, Message message) {
  return std::unexpected(Error{.code = code == "invalid_client" ? Code::unauthorized : Code::invalid_request,
                               .message = std::move(message),
                               .attachment = OAuthErrorCode{std::string(code)}});
}

std::string oauth_code(const Error& error) {
  if (const auto* code = std::any_cast<OAuthErrorCode>(&error.attachment)) return code->name;
  if (error.code == Code::unavailable) return "temporarily_unavailable";
  return http_status(error.code) < 500 ? "invalid_request" : "server_error";
}

bool is_safe_redirect(std::string_view uri) {
  const auto parsed = parse_uri(uri);
  return parsed && (parsed->scheme == "https" || parsed->is_loopback() || uri == kCursorRedirect);
}

bool redirect_matches(std::string_view registered, std::string_view asked) {
  auto known = parse_uri(registered);
  const auto wanted = parse_uri(asked);
  if (!known || !wanted || !known->is_loopback()) return registered == asked;
  known->port = wanted->port;
  return known == wanted;
}

std::string redirect_host(std::string_view uri) { return parse_uri(uri).value_or(Uri()).host; }

std::string canonical_resource(std::string_view url) {
  auto uri = parse_uri(url.substr(0, url.find('?')));
  if (!uri || (uri->scheme != "http" && uri->scheme != "https")) return "";
  if (uri->port == (uri->scheme == "http" ? ":80" : ":443")) uri->port.clear();
  if (uri->rest.ends_with('/')) uri->rest.pop_back();
  return fmt("{}://{}{}{}", uri->scheme, uri->is_loopback() ? "localhost" : uri->host, uri->port, uri->rest);
}

}  // namespace memoor::access
