#pragma once

#include "gateway/relay.hpp"

namespace memoor::gateway {

/// One list of the models of all upstreams, each taken from the upstream that would serve it. An upstream that fails
/// is left out. If all fail, the first upstream's reply is given. `route` is `models`, or Ollama's `/api/tags`.
Result<http::Response> list_models(Relay& relay, const Options& options, const http::Exchange& exchange,
                                   std::string_view route);

}  // namespace memoor::gateway
