#pragma once

#include <future>
#include <list>
#include <stop_token>

#include "cli/connection.hpp"
#include "support/json.hpp"

namespace memoor::cli {

/// Posts MCP messages to `/mcp` and prints the replies, one to a line. Messages go in order, but one that is slow does
/// not hold up the rest. For one thread.
class McpRelay {
 public:
  /// Above the server's limit, so that a message that is too large can still be parsed for its id.
  static constexpr size_t kMaxLineBytes = 16 * 1024 * 1024;

  /// `scope` may be empty.
  McpRelay(const Arguments& arguments, const Settings& settings, std::string scope)
      : arguments_(arguments), settings_(settings), scope_(std::move(scope)) {}

  void forward(std::string line);

  /// Stops a background owner from exiting while the session is idle, so that the model stays loaded.
  void keep_alive();

 private:
  /// A connection and the call on it. Destroying it waits for that call's reply.
  struct Channel {
    Channel(const Arguments& arguments, const Settings& settings);

    bool is_done_within(std::chrono::milliseconds time) const;

    Connection connection;
    Json id;
    std::stop_source cancel;
    std::future<void> call;
  };

  Channel& free_channel();
  http::Call make_call(const Json& message, std::string line) const;

  const Arguments& arguments_;
  const Settings& settings_;
  std::string scope_;
  std::list<Channel> channels_;
};

}  // namespace memoor::cli
