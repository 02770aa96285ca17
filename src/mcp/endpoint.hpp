#pragma once

#include "api/route.hpp"
#include "api/site.hpp"
#include "mcp/rpc.hpp"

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
/// A larger message is still read up to this size, so that its refusal can have its id.
inline constexpr size_t kMaxReadBytes = 16 * api::kMebibyte;

/// The refusal of a message over `kMaxMessageBytes`.
Fault too_large();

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
