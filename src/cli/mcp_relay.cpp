#include "cli/mcp_relay.hpp"

#include "cli/reply.hpp"
#include "cli/terminal.hpp"
#include "mcp/endpoint.hpp"
#include "mcp/rpc.hpp"
#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/mutex.hpp"

namespace memoor::cli {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMaxChannels = 8;
/// How long the next message waits for the reply to this one.
constexpr auto kOrderingWait = 500ms;

void print_reply(const Json& reply) {
  if (reply.is_null()) return;
  static Mutex output_mutex;
  const Lock lock(output_mutex);
  print(dump(reply));
  std::ignore = flush_output();
}

/// The same error for each request in a message or batch. Null if it has none.
Json error_replies(const Json& message, const mcp::Fault& why) {
  if (!message.is_array()) return mcp::wants_reply(message) ? mcp::reply_to(message, std::unexpected(why)) : Json();
  Json replies;
  for (const Json& one : message) {
    if (mcp::wants_reply(one)) replies.push_back(mcp::reply_to(one, std::unexpected(why)));
  }
  return replies;
}

/// The server's JSON-RPC reply, or null for a message that wants none.
Result<Json> exchange(Connection& connection, const Json& message, const http::Call& call) {
  const http::Reply reply = TRY(connection.send(call));
  if (reply.status == 202 && !(message.is_object() && mcp::wants_reply(message))) return Json();
  Json body = parse_json(reply.body).value_or(Json());
  if (member(body.is_array() && !body.empty() ? body.front() : body, "jsonrpc") == "2.0") return body;
  Error error = error_in(body);
  if (error.message.empty()) {
    return fail(Code::upstream_failed, fmt("The server answered with status {}, and not in MCP.", reply.status),
                "Check that --url names a Memoor server, such as http://127.0.0.1:8001.");
  }
  if (error.code == Code::unauthorized) {
    error.hint = "Put a token from `memoor client add` in MEMOOR_TOKEN, in this server's configuration.";
  }
  return std::unexpected(std::move(error));
}

}  // namespace

McpRelay::Channel::Channel(const Arguments& arguments, const Settings& settings) : connection(arguments, settings) {
  connection.act_as_local_client();
  connection.allow_download();
}

bool McpRelay::Channel::is_done_within(std::chrono::milliseconds time) const {
  return !call.valid() || call.wait_for(time) == std::future_status::ready;
}

McpRelay::Channel& McpRelay::free_channel() {
  for (auto timeout = 0ms;; timeout = 10ms) {
    for (Channel& channel : channels_) {
      if (channel.is_done_within(timeout)) return channel;
    }
    if (channels_.size() < kMaxChannels) return channels_.emplace_back(arguments_, settings_);
  }
}

http::Call McpRelay::make_call(const Json& message, std::string line) const {
  http::Call call{"POST", std::string(mcp::kPath), mcp::mirrored_headers(message), std::move(line)};
  call.headers.emplace_back("Content-Type", "application/json");
  call.headers.emplace_back("Accept", "application/json, text/event-stream");
  // The connection sends a call again if the owner process is replaced meanwhile.
  call.headers.emplace_back("Idempotency-Key", "tx-" + random_name(14));
  if (!scope_.empty()) call.headers.emplace_back(mcp::kScopeHeader, percent_encode(scope_));
  return call;
}

void McpRelay::forward(std::string line) {
  if (trim(line).empty()) return;
  const auto parsed = parse_json(line);
  Json message = parsed.value_or(Json());
  if (line.size() > mcp::kMaxMessageBytes) {
    return print_reply(error_replies(
        message, {mcp::RpcCode::invalid_request, fmt("A message may have at most {} bytes.", mcp::kMaxMessageBytes)}));
  }
  if (!parsed) return print_reply(error_replies(message, {mcp::RpcCode::parse_error, parsed.error().message}));
  if (!mcp::wants_reply(message)) {
    // The server keeps no state, so no other notification means anything to it.
    if (member(message, "method") != "notifications/cancelled") return;
    for (Channel& channel : channels_) {
      if (!channel.id.is_null() && channel.id == member(member(message, "params"), "requestId"))
        channel.cancel.request_stop();
    }
    return;
  }

  Channel& channel = free_channel();
  channel.id = member(message, "id");
  channel.cancel = {};
  http::Call call = make_call(message, std::move(line));
  call.stop = channel.cancel.get_token();
  channel.call = std::async(std::launch::async, [&channel, message = std::move(message), call = std::move(call)] {
    const auto reply = exchange(channel.connection, message, call);
    if (call.stop.stop_requested()) return;
    if (!reply) report(reply.error());
    print_reply(reply ? *reply : error_replies(message, reply.error()));
  });
  channel.is_done_within(kOrderingWait);
}

void McpRelay::keep_alive() {
  if (channels_.empty()) return;
  Channel& channel = channels_.front();
  if (channel.is_done_within(0ms) && channel.connection.owner() && !channel.connection.owner()->is_server()) {
    std::ignore = channel.connection.get("/healthz");
  }
}

}  // namespace memoor::cli
