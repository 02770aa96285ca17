#pragma once

#include "gateway/relay.hpp"

namespace memoor::gateway {

/// One list of the models of all upstreams, each taken from the upstream that would serve it. An upstream that fails
/// is left out. If all fail, the first upstream's reply is given.
Result<http::Response> list_models(Relay& relay, const Options& options, const http::Exchange& exchange);

}  // namespace memoor::gateway
