#include "api/listen_options.hpp"

#include "http/message.hpp"
#include "support/text.hpp"

namespace memoor::api {

Result<> check_options(const ListenOptions& options) {
  if (options.port && options.host.empty()) return fail(Code::invalid_request, "--host is empty.");
  if (!options.public_url.empty() && !http::origin_of(options.public_url)) {
    return fail(Code::invalid_request, "--public-url is not an http:// or https:// URL.",
                "Give the address that clients use, such as https://memory.example.com.");
  }
  if (options.trust_local && (!options.public_url.empty() || !http::is_loopback(options.host))) {
    return fail(Code::invalid_request,
                fmt("--trust-local cannot be combined with {}: other machines could write with no token.",
                    options.public_url.empty() ? "the public address " + quote(options.host) : "--public-url"),
                "Leave out --trust-local, and give each client a token with `memoor client add`.");
  }
  return {};
}

}  // namespace memoor::api
