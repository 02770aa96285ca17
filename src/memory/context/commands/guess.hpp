#pragma once

#include "memory/context/commands/command_reader.hpp"
#include "search/query.hpp"

namespace memoor {

/// For a turn in which `read_commands` found no command: adds what the classifier makes of it. A likely request becomes
/// a proposal, and after a possible one the model is told that nothing was saved.
TurnCommands with_guess(TurnCommands read, std::string_view typed, std::span<const ChatTurn> earlier,
                        const search::KeepRequest& request);

}  // namespace memoor
