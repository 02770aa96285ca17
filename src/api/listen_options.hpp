#pragma once

#include <optional>
#include <string>

#include "platform/files.hpp"

namespace memoor::api {

struct ListenOptions {
  std::string host = "127.0.0.1";
  /// 0 picks a free port. Unset opens none, which leaves only the private socket.
  std::optional<uint16_t> port = 8001;
  bool trust_local = false;
  std::string public_url;
  /// How many requests a client may make in a minute. Owners have no limit.
  int64_t rate_limit = 120'000;
  /// The private socket. A caller there with no token is the owner.
  Path socket;
};

/// Refuses options that would be unsafe together.
Result<> check_options(const ListenOptions& options);

}  // namespace memoor::api
