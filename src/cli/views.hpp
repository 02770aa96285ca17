#pragma once

// Printing the server's replies for a person.

#include <functional>

#include "cli/commands.hpp"
#include "cli/reply.hpp"
#include "cli/terminal.hpp"

namespace memoor::cli {

/// Prints the reply as JSON under `--json`, and otherwise through `view`.
Result<> present(const Context& context, const Json& reply, const std::function<void(const Json&)>& view);

enum class Pages { one, all };

/// Gets a list that comes in pages, as one reply whose member `name` holds the items.
Result<Json> get_pages(Connection& connection, std::string_view route, Json query, std::string_view name, Pages pages);

/// A list command: gets the page, or with `--all` every page, and prints a row for each item.
struct ListView {
  std::string_view route;
  /// The member of the reply that holds the items.
  std::string_view name;
  std::string_view when_empty;
  Row headings;
  Row (*row)(const Json& item);
};
Result<> present_list(const Context& context, const ListView& view);

/// `1 record`, `2 records`.
std::string counted(size_t count, std::string_view noun);

/// The parts that are not empty, with a dot between them.
std::string join_dots(Row parts);

/// The date part of a timestamp, and an abbreviated revision.
std::string day_of(const Json& object, std::string_view name);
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

/// A receipt, or a list of them, and what can be done next.
void print_receipts(const Json& reply, Diffs diffs);
Result<> present_receipts(const Context& context, const Json& reply, Diffs diffs);

}  // namespace memoor::cli
