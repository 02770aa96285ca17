#pragma once

// What the commands share. A new list of commands is declared here, and put under a heading in program.cpp.

#include <functional>

#include "cli/arguments.hpp"
#include "cli/connection.hpp"
#include "cli/server_time.hpp"
#include "cli/terminal.hpp"
#include "importers/import.hpp"
#include "support/text.hpp"

namespace memoor::cli {

struct Context {
  const Arguments& arguments;
  const Settings& settings;
  /// Connects on first use.
  Connection& connection;
};

inline constexpr Option kDryRunOption{"--dry-run", "", "Show the change without making it", "dry_run"};
inline constexpr Option kReasonOption{"--reason", "TEXT", "Why, for the record", "reason"};
inline constexpr Option kLimitOption{"--limit", "N", "How many to show", "limit"};
inline constexpr Option kCursorOption{"--cursor", "CURSOR", "Go on from an earlier page", "cursor"};
inline constexpr Option kAllOption{"--all", "", "Show every page"};

/// The options that filter a list of memories, followed by `more`.
std::vector<Option> filters_and(std::initializer_list<Option> more);

/// The options that limit a client apart from its role.
std::vector<Option> limit_options();

/// A client's role and limits, as a sentence.
std::string describe_client(const Json& client);

/// The whole id that the server finds for an id or its start. Text that fits nothing comes back unchanged.
enum class IdKind { memory, transaction };
Result<std::string> whole_id(const Context& context, IdKind kind, const std::string& typed);

std::string route_of_memory(std::string_view id);
/// The route of the memory that the operand `ID` names.
Result<std::string> memory_route(const Context& context);

/// Sets fields of a memory, unless it has changed since it was read. Gives the receipt.
Result<Json> patch_memory(const Context& context, const Json& memory, Json fields);

/// The text of a file, or of standard input for `-`.
Result<std::string> read_input(const std::string& file);

/// Uses the token in the app's file, or in `--file`. It never falls back to the `owner` role, because a hook whose
/// token is gone must show nothing.
Result<> act_as_app(const Context& context, std::string_view name);

/// What `GET /v1/sessions/keeping` says, as a sentence.
std::string describe_keeping(const Json& keeping);

/// For an import that sends what it reads over this connection.
importers::Callbacks import_callbacks(Connection& connection, std::function<Result<>(const Json&)> on_event);

/// Waits for the index. If no server is running, it first downloads any missing model, and waits longer.
Result<> prepare_search(const Context& context);

/// Refuses `--url`, for a command that works only on this machine.
Result<> require_local(const Context& context);

ServiceOptions without_model(ServiceOptions options);

/// Says which files a vault was given, and what adopting a folder of notes leaves to the user.
void print_layout(const Path& vault, const std::vector<std::string>& created);
void print_adoption(const Path& vault);

// Printing the server's replies for a person, in views.cpp.

/// A member as one sanitized line, for display. A member that is missing reads as empty, since a remote server may be
/// of another version.
std::string cell(const Json& object, std::string_view name);

/// Prints the reply as JSON under `--json`, and otherwise through `view`.
Result<> present(const Context& context, const Json& reply, const std::function<void(const Json&)>& view);

inline constexpr int kMaxPageSize = 1'000;

/// Gets a list that comes in pages, as one reply whose member `name` holds the items.
Result<Json> get_all_pages(Connection& connection, std::string_view route, Json query, std::string_view name);
/// The same, given the first page.
Result<Json> add_later_pages(Connection& connection, std::string_view route, Json query, std::string_view name,
                             Json list);

/// A list command: gets the page, or with `--all` every page, and prints a `row` for each item in the member `name`.
/// The query is made of the options, and of `overrides`.
Result<> present_list(const Context& context, std::string_view route, std::string_view name,
                      std::string_view when_empty, const Row& headings, Row (*row)(const Json& item),
                      const Json& overrides = Json::object());

/// `1 record`, `2 records`.
std::string counted(size_t count, std::string_view noun);

/// The parts that are not empty, with a dot between them.
std::string join_dots(Row parts);

/// An abbreviated revision.
std::string revision_of(const Json& object);

/// Prints each string of a JSON list as one sanitized line.
void print_lines(const Json& list, std::string_view prefix = {});

/// Prints a user's text, indented to set it apart from the program's own lines.
void print_indented(std::string_view text);
void print_diff(std::string_view diff);

/// A memory in brief: its id, where it comes from, and its text.
void print_memory(const Json& memory);

/// The records that a receipt names as similar or conflicting.
void print_related(const Json& receipt);

enum class Diffs { hidden, shown };
inline Diffs diffs_if_dry_run(const Context& context) {
  return context.arguments.has("--dry-run") ? Diffs::shown : Diffs::hidden;
}

/// A receipt, or a list of them, and what can be done next.
void print_receipts(const Json& reply, Diffs diffs);
Result<> present_receipts(const Context& context, const Json& reply, Diffs diffs);

// The commands.

Command setup_command();
Command connect_command();
Command disconnect_command();
std::vector<Command> hook_commands();
std::vector<Command> session_commands();
std::vector<Command> serve_commands();
std::vector<Command> mcp_commands();
std::vector<Command> read_commands();
std::vector<Command> profile_commands();
std::vector<Command> write_commands();
std::vector<Command> edit_commands();
std::vector<Command> privacy_commands();
std::vector<Command> review_commands();
std::vector<Command> access_commands();
std::vector<Command> readership_commands();
std::vector<Command> upkeep_commands();
std::vector<Command> backup_commands();
std::vector<Command> file_commands();
std::vector<Command> transfer_commands();
std::vector<Command> service_commands();
Command init_command();
Command doctor_command();
Command repair_command();
Command tidy_command();

}  // namespace memoor::cli
