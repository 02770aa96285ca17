#pragma once

// What differs when the user types to a coding agent.

#include "memory/context/commands/command_reader.hpp"

namespace memoor {

/// Takes the commands that nobody asked to have saved out of `read`, and gives them as unsure ones: standing orders and
/// asides. If `read` has no command at all, it looks for a correction that should last, such as `no, we use pnpm`.
std::vector<ChatCommand> take_unasked(TurnCommands& read, std::string_view typed);

/// Marks the facts about the user as holding everywhere. An agent is always in some project, though the user has not
/// chosen that as a scope.
void widen_personal_facts(TurnCommands& read);

}  // namespace memoor
