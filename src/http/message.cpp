#include "http/message.hpp"

#include <boost/asio/ip/address_v6.hpp>
#include <curl/curl.h>
#include <re2/re2.h>

#include <charconv>

namespace memoor::http {
namespace {

constexpr size_t kMaxQueryFields = 1'000;

/// An IPv4 address is given in its IPv6 form. An address with a zone, such as `fe80::1%eth0`, is refused.
std::optional<boost::asio::ip::address_v6> parse_address(std::string_view host) {
  const std::string text = host.contains(':') ? std::string(unbracket(host)) : fmt("::ffff:{}", host);
  boost::system::error_code error;
  const auto address = boost::asio::ip::make_address_v6(text, error);
  return error || text.contains('%') ? std::nullopt : std::optional(address);
}

Result<std::string> form_decode(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  return percent_decode(spaced);
}

}  // namespace

Result<Origin> origin_of(const std::string& url) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
  const auto part = [&](CURLUPart which) {
    char* text = nullptr;
    curl_url_get(parsed.get(), which, &text, CURLU_DEFAULT_PORT);
    const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
    return ascii_lower(text != nullptr ? text : "");
  };
  if (!url.contains('\0') && curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) == CURLUE_OK) {
    Origin origin{part(CURLUPART_SCHEME), part(CURLUPART_HOST), part(CURLUPART_PORT)};
    if (origin.scheme == "http" || origin.scheme == "https") return origin;
  }
  return fail(Code::invalid_request, msg("http.bad_url", "The address is not a valid http:// or https:// URL."));
}

std::string_view unbracket(std::string_view host) {
  return host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
}

std::string authority(std::string_view host, uint16_t port) {
  return host.contains(':') ? fmt("[{}]:{}", unbracket(host), port) : fmt("{}:{}", host, port);
}

bool is_address(std::string_view host) { return parse_address(host).has_value(); }

bool is_loopback(std::string_view host) {
  if (const auto address = parse_address(host)) {
    return address->is_loopback() || (address->is_v4_mapped() && address->to_bytes()[12] == 127);
  }
  const std::string name = ascii_lower(host);
  return name == "localhost" || name.ends_with(".localhost");
}

std::string service_url(std::string_view base, std::string_view route) {
  static const RE2 versioned(R"(://[^/]+(?:/.*)?/v\d\w*(?:/|$))");
  base = base.substr(0, base.find_last_not_of('/') + 1);
  return fmt("{}{}/{}", base, RE2::PartialMatch(base, versioned) ? "" : "/v1", route);
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const unsigned char byte : text) {
    // Dots are encoded too. Otherwise an id of `..` would mean the parent folder.
    const bool plain = std::isalnum(byte) != 0 || byte == '-' || byte == '_';
    encoded += plain ? std::string(1, static_cast<char>(byte)) : fmt("%{:02X}", byte);
  }
  return encoded;
}

Result<std::string> percent_decode(std::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    if (byte == '%') {
      const std::string digits(text.substr(at + 1, 2));
      if (digits.size() < 2 || std::from_chars(digits.data(), digits.data() + 2, byte, 16).ptr != digits.data() + 2) {
        return fail(Code::invalid_request,
                    msg("http.bad_escape", "The address has a `%` that two hex digits do not follow."),
                    msg("http.escape_percent", "Write a percent sign as %25."));
      }
      at += 2;
    }
    decoded += static_cast<char>(byte);
  }
  if (!is_utf8(decoded) || decoded.contains('\0')) {
    return fail(Code::invalid_request, msg("http.address_not_utf8", "The address does not decode to UTF-8 text."));
  }
  return decoded;
}

Result<Json> parse_query(std::string_view query) {
  const auto pairs = split(query, '&');
  if (pairs.size() > kMaxQueryFields)
    return fail(Code::too_large, msg("http.too_many_fields", "There are over {} fields.", kMaxQueryFields));
  Json fields = Json::object();
  for (const auto pair : pairs) {
    if (pair.empty()) continue;
    const size_t sign = pair.find('=');
    // A bare name sets a flag: `?dry_run` must never be taken for a real run.
    std::string value = sign == std::string_view::npos ? "true" : TRY(form_decode(pair.substr(sign + 1)));
    const std::string name = TRY(form_decode(pair.substr(0, sign)));
    Json& field = fields[name];
    if (field.is_string()) field = Json::array({field});
    if (field.is_array()) {
      field.push_back(std::move(value));
    } else {
      field = std::move(value);
    }
  }
  return fields;
}

}  // namespace memoor::http
