#pragma once

#include <optional>

#include "platform/files.hpp"
#include "support/json.hpp"

namespace memoor::cli {

/// Asks an MCP client which folders it has open. Editors start their servers in the home folder, so the working folder
/// does not say.
class McpRoots {
 public:
  /// Looks at each message from the client, and may give a request to send to it.
  std::optional<Json> observe(const Json& message);

  /// How much longer calls should wait for the client's answer.
  std::chrono::milliseconds wait_left() const;

  /// The working folder if it is in a root, else the first root that is a checkout, else the first root. With no roots,
  /// the working folder.
  const Path& folder() const { return folder_; }

 private:
  bool has_roots_ = false;
  std::chrono::steady_clock::time_point deadline_;
  int requests_ = 0;
  Path folder_ = ".";
};

}  // namespace memoor::cli
