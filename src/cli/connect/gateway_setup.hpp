#pragma once

#include "cli/connect/launch.hpp"

namespace memoor::cli {

/// For a model service or a chat app that goes through the gateway: makes a token, and prints or writes the settings.
Result<> connect_gateway(const Context& context, const App& app);

}  // namespace memoor::cli
