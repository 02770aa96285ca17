#pragma once

#include "memory/context/commands/command_reader.hpp"

namespace memoor::sessions {

/// What a prompt asks of the keeping of its own words.
enum class Discretion { none, keep_private, keep_nothing };

/// `asked` are the prompt's commands.
Discretion discretion_of(std::string_view typed, const TurnCommands& asked);

}  // namespace memoor::sessions
