#pragma once

// What each coding agent sends to a hook, and what it takes in return.

#include "sessions/agent_memory.hpp"

namespace memoor::hooks {

enum class Agent { claude_code, codex, gemini_cli, cursor, opencode, antigravity };
inline constexpr std::array<std::string_view, 6> kAgentNames = {"claude-code", "codex",    "gemini-cli",
                                                                "cursor",      "opencode", "antigravity"};
constexpr const auto& names_of(Agent) { return kAgentNames; }

Result<Agent> find_agent(std::string_view name);

struct HookInput {
  /// The agent's own name for the event.
  std::string event_name;
  /// Unset if there is nothing to do.
  std::optional<sessions::AgentEvent> event;
};

/// Whether the agent runs on this machine, so that the files which its input names can be read.
enum class Files { here, elsewhere };

/// `event_name` is for an agent whose input does not name the event.
Result<HookInput> read_input(Agent agent, std::string_view json, std::string_view event_name, Files files);

Json write_output(Agent agent, const HookInput& input, const sessions::AgentAnswer& answer);

}  // namespace memoor::hooks
