#include "api/gate.hpp"

#include "support/text.hpp"

namespace memoor::api {
namespace {

const Message kTokenHint =
    msg("token.send_bearer", "Send `Authorization: Bearer TOKEN`. `memoor client add NAME --role ROLE` makes a token.");

/// A URL with nothing after its host and port, and no user before them.
std::optional<http::Origin> bare_origin(const std::string& url) {
  const size_t start = url.find("://");
  if (start == std::string::npos || url.find_first_of("/\\@?#", start + 3) != std::string::npos) return std::nullopt;
  auto origin = http::origin_of(url);
  return origin ? std::optional(*std::move(origin)) : std::nullopt;
}

std::optional<http::Origin> host_of(const http::Request& request) {
  return bare_origin(fmt("http://{}", request.header("host").value_or("")));
}

/// A browser names the page's origin in every request that can change something.
bool is_from_another_page(const http::Request& request) {
  const auto origin = request.header("origin");
  return origin && bare_origin(std::string(*origin)) != host_of(request);
}

/// A request for a script or an image has no `Origin`, yet the page that makes it learns whether it succeeded.
bool is_loaded_by_another_page(const http::Request& request) {
  const auto site = request.header("sec-fetch-site");
  return site == "cross-site" || site == "same-site";
}

/// Chromium gives each extension an origin of its own, which no page can send.
bool is_extension(std::string_view origin) { return origin.starts_with("chrome-extension://"); }

bool is_forwarded(const http::Request& request) {
  return std::ranges::any_of(request.headers, [](const auto& header) {
    const std::string name = ascii_lower(header.first);
    return name == "forwarded" || name == "via" || name.starts_with("x-forwarded-");
  });
}

/// A proxy in front of the server could act on a different copy of the header than the server does.
Result<> refuse_repeated_headers(const http::Request& request) {
  for (const std::string_view name : {"host", "origin", "authorization", "x-api-key"}) {
    if (std::ranges::count(request.headers, name, [](const auto& header) { return ascii_lower(header.first); }) > 1) {
      return fail(Code::invalid_request,
                  msg("api.repeated_header", "The request has more than one `{}` header.", name));
    }
  }
  return {};
}

std::string_view bearer_token(std::string_view authorization) {
  constexpr std::string_view kScheme = "bearer ";
  return ascii_lower(authorization).starts_with(kScheme) ? trim(authorization.substr(kScheme.size())) : "";
}

}  // namespace

std::string cookie_prefix(const access::SignIns& sign_ins) { return fmt("memoor_{}=", sign_ins.home_id()); }

Result<access::SignIn> sign_in_of(access::SignIns& sign_ins, const http::Request& request) {
  const std::string prefix = cookie_prefix(sign_ins);
  for (const std::string_view cookie : split(request.header("cookie").value_or(""), ';')) {
    if (trim(cookie).starts_with(prefix)) return sign_ins.authenticate(trim(cookie).substr(prefix.size()));
  }
  return sign_ins.authenticate("");
}

Gate::Gate(const access::Clients& clients, access::SignIns& sign_ins, const access::OAuthTokens& oauth,
           const ListenOptions& options, const Site& site)
    : clients_(clients),
      sign_ins_(sign_ins),
      oauth_(oauth),
      site_(site),
      host_(ascii_lower(options.host)),
      trust_local_(options.trust_local) {
  if (const auto origin = http::origin_of(options.public_url)) public_origin_ = *origin;
}

bool Gate::is_our_host(const std::string& host) const {
  // Only a name can be rebound, so a server on a network answers to any of its addresses.
  return http::is_loopback(host) || host == host_ || (public_origin_ && host == public_origin_->host) ||
         (!http::is_loopback(host_) && http::is_address(host));
}

Result<> Gate::check_site(const http::Request& request, const Route* route) const {
  TRY(refuse_repeated_headers(request));
  if (request.peer == http::Peer::socket) return {};
  const auto named = request.header("host");
  if (!named) return fail(Code::invalid_request, msg("api.no_host", "The request has no `Host` header."));
  if (const auto host = host_of(request); !host || !is_our_host(host->host)) {
    return fail(Code::forbidden, msg("api.wrong_host", "This server does not answer to the host {}.", quote(*named)),
                msg("api.set_public_url", "To serve under that name, start it with --public-url."));
  }
  if (!is_from_another_page(request)) return {};
  const std::string page = ascii_lower(*request.header("origin"));
  const auto origin = bare_origin(page);
  if (origin && (origin == public_origin_ || http::is_loopback(origin->host))) return {};
  // `identify` then asks for a token, as it does of any other origin.
  if (is_extension(page) && (route == nullptr || route->credential != Credential::none)) return {};
  if (route != nullptr && (std::ranges::contains(route->origins, page) || std::ranges::contains(route->origins, "*")))
    return {};
  return fail(Code::forbidden,
              msg("api.wrong_origin", "Pages from the origin {} may not call this server.", quote(page)));
}

Result<access::Client> Gate::identify(const http::Request& request, Credential credential) const {
  if (credential == Credential::none) return access::Client{};
  const std::string_view authorization = request.header("authorization").value_or("");
  const std::string_view api_key = request.header("x-api-key").value_or("");
  const std::string_view bearer = bearer_token(authorization);
  const std::string_view key = credential == Credential::bearer_or_api_key ? api_key : "";
  for (const std::string_view token : {bearer, key}) {
    if (token.starts_with(access::kAccessPrefix)) return oauth_.authenticate(token, site_.url() + request.path);
    if (token.starts_with(access::kTokenPrefix)) return clients_.authenticate(token);
  }
  // If a misplaced token were ignored, a trusted local caller would get more rights than the token has.
  if (authorization.contains(access::kTokenPrefix) || api_key.contains(access::kTokenPrefix)) {
    return fail(Code::unauthorized, msg("token.misplaced", "The token is not where this route expects it."),
                kTokenHint);
  }
  if (request.header("x-memoor-page")) return identify_page(request);
  if (!trusts(request) && (!bearer.empty() || !key.empty())) {
    return clients_.authenticate(bearer.empty() ? key : bearer);
  }
  return identify_without_token(request);
}

// A form or a link cannot add `X-Memoor-Page`, and a script on another origin has to send `Origin`.
Result<access::Client> Gate::identify_page(const http::Request& request) const {
  const auto origin = request.header("origin");
  const bool is_public = origin && public_origin_ && bare_origin(std::string(*origin)) == public_origin_;
  if ((is_from_another_page(request) && !is_public) || is_loaded_by_another_page(request)) {
    return fail(Code::forbidden, msg("sign_in.foreign_page", "Only Memoor's own page may use a sign-in."), kTokenHint);
  }
  const access::SignIn sign_in = TRY(sign_in_of(sign_ins_, request));
  access::Client owner = access::local_owner();
  owner.sign_in = sign_in.id;
  owner.token_hash = sign_in.token_hash;
  return owner;
}

Result<access::Client> Gate::identify_without_token(const http::Request& request) const {
  const bool on_socket = request.peer == http::Peer::socket;
  if (!on_socket && !trusts(request)) {
    return fail(Code::unauthorized, msg("token.required", "This request needs a token."), kTokenHint);
  }
  if (is_forwarded(request)) {
    return fail(Code::unauthorized,
                msg("token.required_through_proxy", "A request that comes through a proxy needs a token."), kTokenHint);
  }
  if (is_from_another_page(request) || is_loaded_by_another_page(request)) {
    return fail(Code::unauthorized,
                msg("token.required_from_other_site", "A request from another site's page needs a token."), kTokenHint);
  }
  return on_socket && !request.header("x-memoor-local") ? access::local_owner() : clients_.local();
}

}  // namespace memoor::api
