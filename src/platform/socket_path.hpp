#pragma once

#include <memory>

#include "platform/files.hpp"

namespace memoor {

/// A path to a Unix socket that fits in a socket address, which holds only about 100 bytes.
struct SocketPath {
  Path path;
  /// Set if the real path is too long. `path` then goes through a short alias of the socket's folder, which works only
  /// in this process and while this pointer lives.
  std::shared_ptr<const void> alias;

  static Result<SocketPath> of(const Path& socket);
};

}  // namespace memoor
