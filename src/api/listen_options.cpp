#include "api/listen_options.hpp"

#include "http/message.hpp"
#include "support/text.hpp"

namespace memoor::api {

Result<> check_options(const ListenOptions& options) {
  if (options.port && options.host.empty())
    return fail(Code::invalid_request, msg("server.empty_host", "--host is empty."));
  if (!options.public_url.empty() && !http::origin_of(options.public_url)) {
    return fail(
        Code::invalid_request, msg("server.bad_public_url", "--public-url is not an http:// or https:// URL."),
        msg("server.give_public_url", "Give the address that clients use, such as https://memory.example.com."));
  }
  if (options.trust_local && (!options.public_url.empty() || !http::is_loopback(options.host))) {
    return fail(
        Code::invalid_request,
        msg("server.trust_local_is_public",
            "--trust-local cannot be combined with {}: other machines could write with no token.",
            options.public_url.empty() ? msg("server.public_address", "the public address {}", quote(options.host))
                                       : verbatim("--public-url")),
        msg("server.drop_trust_local",
            "Leave out --trust-local, and give each client a token with `memoor client add`."));
  }
  return {};
}

}  // namespace memoor::api
