#pragma once

// The process that a coding agent's hook starts. It only passes bytes on, and keeps to a deadline.

#include <filesystem>
#include <string>
#include <vector>

namespace memoor {

/// The unlisted command that delivers a hook's input when no process is known to take it. It gets the hook's words,
/// and this option with the time at which the hook gives up, in milliseconds since 1970.
inline constexpr const char* kDeliverHookCommand = "deliver-hook";
inline constexpr const char* kDeadlineOption = "--deadline";

/// The name, in a home's run folder, of the link to the socket that takes hooks. `vault` is the hook's `--vault`.
std::string hook_link_name(const std::string& vault);

/// Sends standard input to the home's socket, or else to `program`, and prints the answer. After an error, or after
/// 0.9 seconds, it prints `{}`. `words` are the agent's name and the options.
void run_hook(const std::string& program, const std::vector<std::string>& words);

}  // namespace memoor
