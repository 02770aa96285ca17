// `memoor mcp`: MCP on standard input and output, forwarded to the process that owns the vault.

#include <array>
#include <thread>

#include "cli/commands.hpp"
#include "cli/mcp_relay.hpp"
#include "cli/project.hpp"
#include "platform/this_process.hpp"

namespace memoor::cli {
namespace {

/// Well below the server's timeout for an idle connection.
constexpr std::chrono::seconds kKeepAliveInterval(60);
constexpr std::chrono::milliseconds kClientCheckInterval(250);

/// Ends the process when the client has closed our output or has ended. The end of input is not enough, because another
/// process may have inherited that pipe. The relay has nothing to clean up.
[[noreturn]] void exit_with_client(int parent) {
  for (;;) {
    if (wait_until(Ready::closed, kStandardOutput, kClientCheckInterval) || parent_process_id() != parent)
      std::_Exit(0);
  }
}

/// Gives the relay each line of standard input. A line that is too long is cut to one byte over the limit.
Result<> read_lines(McpRelay& relay) {
  std::string line;
  for (std::array<char, 65'536> buffer{};;) {
    while (!wait_until(Ready::to_read, kStandardInput, kKeepAliveInterval)) relay.keep_alive();
    const size_t size = TRY(read_some(kStandardInput, "standard input", buffer));
    if (size == 0) break;
    for (const char byte : std::span(buffer).first(size)) {
      if (byte == '\n') {
        relay.forward(std::exchange(line, {}));
      } else if (line.size() <= McpRelay::kMaxLineBytes) {
        line += byte;
      }
    }
  }
  relay.forward(std::move(line));
  return {};
}

Result<> run_mcp(const Context& context) {
  const auto named = context.arguments.find("--scope");
  const std::string scope = named ? TRY(parse_scope(*named)) : project_scope(".").value_or("");
  ignore_broken_pipes();
  std::thread(exit_with_client, parent_process_id()).detach();
  McpRelay relay(context.arguments, context.settings, scope);
  return read_lines(relay);
}

}  // namespace

std::vector<Command> mcp_commands() {
  return {{.name = "mcp",
           .group = "Start",
           .summary = "Speak MCP on standard input and output, for an AI client to run",
           .options = {{"--scope", "SCOPE", "The scope of calls that name none (the Git checkout's project)"}},
           .examples = "memoor mcp\nMEMOOR_TOKEN=mmr_... memoor mcp --url https://memory.example.com",
           .run = run_mcp}};
}

}  // namespace memoor::cli
