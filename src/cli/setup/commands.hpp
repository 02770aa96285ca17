#pragma once

// The commands that set Memoor up on a machine.

#include "cli/commands.hpp"

namespace memoor::cli {

/// Refuses `--url`, for a command that works only on this machine.
Result<> require_local(const Context& context);

ServiceOptions without_model(ServiceOptions options);

/// Says which files a vault was given, and what adopting a folder of notes leaves to the user.
void print_layout(const Path& vault, const std::vector<std::string>& created);
void print_adoption(const Path& vault);

Command doctor_command();
std::vector<Command> service_commands();
std::vector<Command> completion_commands();

}  // namespace memoor::cli
