// `memoor mcp`: MCP on standard input and output, forwarded to the process that owns the vault.

#include <array>
#include <future>
#include <list>
#include <thread>

#include "cli/commands.hpp"
#include "cli/mcp_roots.hpp"
#include "mcp/endpoint.hpp"
#include "mcp/rpc.hpp"
#include "platform/this_process.hpp"
#include "support/crypto.hpp"
#include "support/mutex.hpp"

namespace memoor::cli {
namespace {

using namespace std::chrono_literals;

/// Of a line that is too long to keep, this much of the end is kept too, since the id may be there.
constexpr size_t kKeptEndBytes = 4'096;
constexpr size_t kMaxChannels = 8;
/// How long the next message waits for the reply to this one.
constexpr auto kOrderingWait = 500ms;
/// Well below the server's timeout for an idle connection.
constexpr std::chrono::seconds kKeepAliveInterval(60);
constexpr std::chrono::milliseconds kClientCheckInterval(250);

void print_reply(const Json& reply) {
  if (reply.is_null()) return;
  static Mutex output_mutex;
  const Lock lock(output_mutex);
  print(dump(reply));
  std::ignore = flush_output();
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

/// Posts MCP messages to `/mcp` and prints the replies, one to a line. Messages go in order, but one that is slow does
/// not hold up the rest. For one thread.
class McpRelay {
 public:
  /// With an empty `scope`, calls go by the checkout that the client works in.
  McpRelay(const Arguments& arguments, const Settings& settings, std::string scope)
      : arguments_(arguments), settings_(settings), scope_(std::move(scope)) {}

  void forward(std::string line) {
    if (trim(line).empty()) return;
    const auto parsed = parse_json(line);
    Json message = parsed ? *parsed : mcp::salvage_ids(line);
    if (line.size() > mcp::kMaxMessageBytes) return print_reply(mcp::error_replies(message, mcp::too_large()));
    if (!parsed) return print_reply(mcp::error_replies(message, {mcp::RpcCode::parse_error, parsed.error().message}));
    if (const auto request = scope_.empty() ? roots_.observe(message) : std::nullopt) print_reply(*request);
    if (!mcp::wants_reply(message)) {
      // The server keeps no state, so no other notification means anything to it.
      if (member(message, "method") == "notifications/cancelled")
        cancel(member(member(message, "params"), "requestId"));
    } else {
      waiting_.emplace_back(std::move(message), std::move(line));
    }
    if (roots_.wait_left() == 0ms) send_waiting();
  }

  /// How long to wait for input before `on_idle`.
  std::chrono::milliseconds patience() const { return waiting_.empty() ? kKeepAliveInterval : roots_.wait_left(); }

  void on_idle() {
    send_waiting();
    keep_alive();
  }

  void send_waiting() {
    for (auto& [message, line] : std::exchange(waiting_, {})) send(std::move(message), std::move(line));
  }

 private:
  void cancel(const Json& id) {
    if (id.is_null()) return;
    std::erase_if(waiting_, [&](const auto& one) { return member(one.first, "id") == id; });
    for (Channel& channel : channels_) {
      if (channel.id == id) channel.cancel.request_stop();
    }
  }

  void send(Json message, std::string line) {
    Channel& channel = free_channel();
    if (scope_.empty()) channel.connection.work_in(roots_.folder());
    channel.id = member(message, "id");
    channel.cancel = {};
    http::Call call = make_call(message, std::move(line));
    call.stop = channel.cancel.get_token();
    channel.call = std::async(std::launch::async, [&channel, message = std::move(message), call = std::move(call)] {
      const auto reply = exchange(channel.connection, message, call);
      if (call.stop.stop_requested()) return;
      if (!reply) report(reply.error());
      print_reply(reply ? *reply : mcp::error_replies(message, reply.error()));
    });
    channel.is_done_within(kOrderingWait);
  }

  /// Stops a background owner from exiting while the session is idle, so that the model stays loaded.
  void keep_alive() {
    if (channels_.empty()) return;
    Channel& channel = channels_.front();
    if (channel.is_done_within(0ms) && channel.connection.owner() && !channel.connection.owner()->is_server()) {
      std::ignore = channel.connection.get("/healthz");
    }
  }

  /// A connection and the call on it. Destroying it waits for that call's reply.
  struct Channel {
    Channel(const Arguments& arguments, const Settings& settings) : connection(arguments, settings) {
      connection.act_as_local_client();
      connection.allow_download();
    }

    bool is_done_within(std::chrono::milliseconds time) const {
      return !call.valid() || call.wait_for(time) == std::future_status::ready;
    }

    Connection connection;
    Json id;
    std::stop_source cancel;
    std::future<void> call;
  };

  Channel& free_channel() {
    for (auto timeout = 0ms;; timeout = 10ms) {
      for (Channel& channel : channels_) {
        if (channel.is_done_within(timeout)) return channel;
      }
      if (channels_.size() < kMaxChannels) return channels_.emplace_back(arguments_, settings_);
    }
  }

  http::Call make_call(const Json& message, std::string line) const {
    http::Call call{"POST", std::string(mcp::kPath), mcp::mirrored_headers(message), std::move(line)};
    call.headers.emplace_back("Content-Type", "application/json");
    call.headers.emplace_back("Accept", "application/json, text/event-stream");
    // The connection sends a call again if the owner process is replaced meanwhile.
    call.headers.emplace_back("Idempotency-Key", "tx-" + random_name(14));
    if (!scope_.empty()) call.headers.emplace_back(mcp::kScopeHeader, percent_encode(scope_));
    return call;
  }

  const Arguments& arguments_;
  const Settings& settings_;
  std::string scope_;
  McpRoots roots_;
  /// The requests that came before the client had said where it works, each with its line.
  std::vector<std::pair<Json, std::string>> waiting_;
  std::list<Channel> channels_;
};

/// Ends the process when the client has closed our output or has ended. The end of input is not enough, because another
/// process may have inherited that pipe. The relay has nothing to clean up.
[[noreturn]] void exit_with_client(int parent) {
  for (;;) {
    if (wait_until(Ready::closed, kStandardOutput, kClientCheckInterval) || parent_process_id() != parent)
      std::_Exit(0);
  }
}

/// Gives the relay each line of standard input. A line that is too long loses a part of its middle.
Result<> read_lines(McpRelay& relay) {
  std::string line;
  for (std::array<char, 65'536> buffer{};;) {
    while (!wait_until(Ready::to_read, kStandardInput, relay.patience())) relay.on_idle();
    const size_t size = TRY(read_some(kStandardInput, "standard input", buffer));
    if (size == 0) break;
    for (const char byte : std::span(buffer).first(size)) {
      if (byte == '\n') {
        relay.forward(std::exchange(line, {}));
      } else {
        if (line.size() == mcp::kMaxReadBytes + 2 * kKeptEndBytes) line.erase(mcp::kMaxReadBytes, kKeptEndBytes);
        line += byte;
      }
    }
  }
  relay.forward(std::move(line));
  relay.send_waiting();
  return {};
}

Result<> run_mcp(const Context& context) {
  const auto named = context.arguments.find("--scope");
  const std::string scope = named ? TRY(parse_scope(*named)) : "";
  ignore_broken_pipes();
  std::thread(exit_with_client, parent_process_id()).detach();
  McpRelay relay(context.arguments, context.settings, scope);
  return read_lines(relay);
}

}  // namespace

std::vector<Command> mcp_commands() {
  return {{.name = "mcp",
           .takes_json = false,
           .summary = "Speak MCP on standard input and output, for an AI client to run",
           .options = {{"--scope", "SCOPE", "The scope of calls that name none (the Git checkout's project)"}},
           .examples = "memoor mcp\nMEMOOR_TOKEN=mmr_... memoor mcp --url https://memory.example.com",
           .run = run_mcp}};
}

}  // namespace memoor::cli
