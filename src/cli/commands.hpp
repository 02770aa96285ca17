#pragma once

// The commands, a file to a group. A new group is declared here and listed in program.cpp.

#include "cli/arguments.hpp"
#include "cli/connection.hpp"
#include "cli/settings.hpp"

namespace memoor::cli {

/// What a command runs with.
struct Context {
  const Arguments& arguments;
  const Settings& settings;
  /// Reaches the vault on first use.
  Connection& connection;
};

inline constexpr Option kJsonOption{"--json", "", "Print the reply as JSON"};
inline constexpr Option kDryRunOption{"--dry-run", "", "Show the change without making it", "dry_run"};
inline constexpr Option kReasonOption{"--reason", "TEXT", "Why, for the record", "reason"};
inline constexpr Option kLimitOption{"--limit", "N", "How many to show", "limit"};
inline constexpr Option kCursorOption{"--cursor", "CURSOR", "Go on from an earlier page", "cursor"};
inline constexpr Option kAllOption{"--all", "", "Show every page"};

/// What limits a client besides its role, then `--json`.
std::vector<Option> limit_options();

/// A client's role and limits, as a sentence.
std::string describe_client(const Json& client);

/// A server keeps the model and the index ready by itself. Without one, they only get ready while a command waits.
Result<> prepare_search(const Context& context);

Command connect_command();
Command context_command();
std::vector<Command> serve_commands();
std::vector<Command> mcp_commands();
std::vector<Command> read_commands();
std::vector<Command> write_commands();
std::vector<Command> privacy_commands();
std::vector<Command> review_commands();
std::vector<Command> access_commands();
std::vector<Command> upkeep_commands();
std::vector<Command> file_commands();
std::vector<Command> sync_commands();
std::vector<Command> transfer_commands();
Command init_command();
Command purge_command();
Command repair_command();
Command tidy_command();

}  // namespace memoor::cli
