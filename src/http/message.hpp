#pragma once

// The parts of a request or a reply that the client and the server share: headers and addresses.

#include <algorithm>
#include <optional>

#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::http {

/// In the order sent. A name may come more than once.
using Headers = std::vector<std::pair<std::string, std::string>>;

/// The first header of this name, in any case.
inline std::optional<std::string_view> find_header(const Headers& headers, std::string_view name) {
  const auto found = std::ranges::find(headers, ascii_lower(name), [](const auto& h) { return ascii_lower(h.first); });
  return found == headers.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

/// The parts of a URL that are safe to show, in lower case.
struct Origin {
  /// `http` or `https`.
  std::string scheme;
  /// An IPv6 address has its brackets.
  std::string host;
  /// The scheme's default if the URL has none.
  std::string port;

  bool operator==(const Origin&) const = default;
  std::string name() const { return host + ":" + port; }
};
Result<Origin> origin_of(const std::string& url);

/// An IPv6 address without its brackets; any other host as it is.
std::string_view unbracket(std::string_view host);

/// `host:port`, with an IPv6 address in brackets.
std::string authority(std::string_view host, uint16_t port);

/// Whether the host is an IP address and not a name.
bool is_address(std::string_view host);

/// Whether the host can only mean this machine.
bool is_loopback(std::string_view host);

/// A route of an OpenAI-compatible service. `/v1` is put in, unless the base names a version.
std::string service_url(std::string_view base, std::string_view route);

/// Text as one segment of a path, or one value of a query.
std::string percent_encode(std::string_view text);

/// Refuses a `%` without its two digits, and bytes that are not UTF-8 text.
Result<std::string> percent_decode(std::string_view text);

/// A query string or a form as a JSON object of strings. A name that comes again gives a list, and a bare name has
/// the value `true`.
Result<Json> parse_query(std::string_view query);

}  // namespace memoor::http
