#pragma once

// The commands, one file for each group. A new group is declared here and listed in program.cpp.

#include "cli/arguments.hpp"
#include "cli/connection.hpp"
#include "cli/settings.hpp"

namespace memoor::cli {

struct Context {
  const Arguments& arguments;
  const Settings& settings;
  /// Connects on first use.
  Connection& connection;
};

inline constexpr Option kJsonOption{"--json", "", "Print the reply as JSON"};
inline constexpr Option kDryRunOption{"--dry-run", "", "Show the change without making it", "dry_run"};
inline constexpr Option kReasonOption{"--reason", "TEXT", "Why, for the record", "reason"};
inline constexpr Option kLimitOption{"--limit", "N", "How many to show", "limit"};
inline constexpr Option kCursorOption{"--cursor", "CURSOR", "Go on from an earlier page", "cursor"};
inline constexpr Option kAllOption{"--all", "", "Show every page"};

/// The options that filter a list of memories, followed by `more`.
std::vector<Option> filters_and(std::initializer_list<Option> more);

/// The options that limit a client apart from its role, followed by `--json`.
std::vector<Option> limit_options();

/// A client's role and limits, as a sentence.
std::string describe_client(const Json& client);

/// The route of the memory that the operand `ID` names.
std::string memory_route(const Context& context);

/// Waits for the index. If no server is running, it first downloads any missing model, and waits longer.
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
std::vector<Command> transfer_commands();
Command init_command();
Command purge_command();
Command repair_command();
Command tidy_command();

}  // namespace memoor::cli
