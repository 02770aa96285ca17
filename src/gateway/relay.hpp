#pragma once

#include <functional>

#include "gateway/options.hpp"
#include "http/client.hpp"
#include "http/server.hpp"
#include "support/mutex.hpp"

namespace memoor::gateway {

/// Whether the caller expects Anthropic's forms of keys and errors.
bool speaks_anthropic(const http::Request& request);
/// Whether it calls Ollama's own API.
bool speaks_ollama(const http::Request& request);

/// Calls upstreams for clients, over connections that it keeps open. Any thread may call it.
class Relay {
 public:
  /// Gets the JSON of a successful reply, or of its first event, before the client does.
  using Listener = std::function<void(std::string_view json)>;

  /// The client's request, addressed to a route of the upstream. It stops when the client leaves.
  static http::Call call_for(const http::Exchange& exchange, const Upstream& upstream, std::string_view route,
                             std::string body);

  /// Gives the whole reply, and sends the client nothing.
  Result<http::Response> fetch(const http::Call& call);

  /// Gives an error reply or a JSON reply whole. Other replies are streamed to the client, and are cut off if the
  /// upstream fails.
  Result<http::Response> forward(http::Exchange& exchange, http::Call call, const Listener& listener = {});

 private:
  Mutex mutex_;
  std::vector<std::unique_ptr<http::Client>> idle_ GUARDED_BY(mutex_);
};

}  // namespace memoor::gateway
