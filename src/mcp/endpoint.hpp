#pragma once

#include "api/route.hpp"
#include "api/site.hpp"

namespace memoor {
class Graph;
class Profile;
class Reads;
class Recaller;
class Writes;
namespace access {
class ReadLog;
}  // namespace access
namespace sessions {
class PastWork;
}  // namespace sessions
}  // namespace memoor

namespace memoor::mcp {

inline constexpr std::string_view kPath = "/mcp";
inline constexpr size_t kMaxMessageBytes = 2 * api::kMebibyte;

/// Names the scope of calls that name none, percent-encoded. It never widens what a client may see.
inline constexpr std::string_view kScopeHeader = "X-Memoor-Scope";

/// They must outlive the route.
struct Parts {
  const Reads& reads;
  const Recaller& recaller;
  const Graph& graph;
  const Writes& writes;
  const Profile& profile;
  const sessions::PastWork& past_work;
  access::ReadLog& read_log;
  const api::Site& site;
};

/// MCP over Streamable HTTP, with no sessions or streams.
api::Route route(Parts parts);

}  // namespace memoor::mcp
