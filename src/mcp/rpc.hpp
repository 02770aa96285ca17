#pragma once

// JSON-RPC messages, and the revisions of MCP that they are written in.

#include <array>
#include <expected>
#include <string>

#include "http/message.hpp"
#include "support/json.hpp"

namespace memoor::mcp {

/// The revisions that open with `initialize`, newest first. Older clients ignore the newer members of a result.
inline constexpr std::array<std::string_view, 4> kHandshakeRevisions = {"2025-11-25", "2025-06-18", "2025-03-26",
                                                                        "2024-11-05"};
/// The only revision with batches.
inline constexpr std::string_view kBatchRevision = "2025-03-26";
/// The revision in which every request names its revision, in `_meta`.
inline constexpr std::string_view kStatelessRevision = "2026-07-28";

inline constexpr std::string_view kRevisionKey = "io.modelcontextprotocol/protocolVersion";
inline constexpr std::string_view kRevisionHeader = "MCP-Protocol-Version";

enum class RpcCode {
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_params = -32602,
  internal_error = -32603,
  resource_not_found = -32002,
  header_mismatch = -32020,
  unsupported_revision = -32022,
};

/// A JSON-RPC error. A tool's failure is not a `Fault` but a result, so that the model can read it.
struct Fault {
  Fault(RpcCode kind, std::string text, Json extra = {})
      : code(kind), message(std::move(text)), data(std::move(extra)) {}
  /// Implicit, so that `TRY` passes on the service's errors.
  Fault(const Error& error);

  RpcCode code;
  std::string message;
  Json data;
};

inline constexpr size_t kMaxBatch = 100;

using Answer = std::expected<Json, Fault>;

[[nodiscard]] std::unexpected<Fault> fault(RpcCode code, std::string message, Json data = {});

/// The reply to a message of any shape. It has the message's id, or null if that has no valid one.
Json reply_to(const Json& message, const Answer& answer);

/// For a text that cannot be parsed: a request, or a batch of them, with nothing but the ids that can still be found.
Json salvage_ids(std::string_view text);

/// The same error for each request in a message or batch. Null if it has none.
Json error_replies(const Json& message, const Fault& why);

/// Fails unless the value is a single JSON-RPC message.
std::expected<void, Fault> check_message(const Json& message);

/// False for a well-formed notification or response.
bool wants_reply(const Json& message);

/// The member of the request's `_meta`, or null.
const Json& meta_of(const Json& message, std::string_view key);

/// The headers in which HTTP repeats a stateless request's revision, method and name. None for any other message.
http::Headers mirrored_headers(const Json& message);

/// Refuses a stateless request that lacks part of its `_meta`, is of another revision, or differs from its headers.
std::expected<void, Fault> check_stateless(const Json& message, const http::Headers& headers);

}  // namespace memoor::mcp
