#pragma once

#include <string>

#include "server/service.hpp"

namespace memoor::mcp {

/// What one message is answered with. Nothing lasts from one message to the next.
struct Context {
  const Service& service;
  access::Client caller;
  /// Makes it harmless to send a write again. May be empty.
  std::string key;
};

}  // namespace memoor::mcp
