#include <algorithm>

#include "cli/commands.hpp"

namespace memoor::cli {
namespace {

constexpr size_t kRelatedColumns = 100;

std::string headline(const Json& receipt) {
  const std::string outcome = cell(receipt, "outcome");
  const std::string status = cell(receipt, "status");
  const std::string id = styled(Style::bold, cell(receipt, "id"));
  if (outcome == "duplicate" && cell(receipt, "operation") != "ADD") return fmt("{} is already as you ask", id);
  if (outcome == "duplicate") return fmt("Already saved as {} (duplicate)", id);
  if (outcome == "discarded") return "Discarded; nothing was saved";
  if (status != "applied") return fmt("{} {} {}", id, status == "rejected" ? "was not" : "would be", outcome);
  std::string verb = outcome;
  if (!verb.empty()) verb.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(verb.front())));
  return fmt("{} {} {}", styled(Style::green, verb), id, styled(Style::dim, fmt("({})", cell(receipt, "path"))));
}

/// Each note once, however many receipts carry it.
void print_notes(const Json& receipts) {
  std::vector<Json> seen;
  for (const Json& receipt : receipts) {
    for (const Json& note : member(receipt, "notes")) {
      if (!note.is_string() || std::ranges::contains(seen, note)) continue;
      seen.push_back(note);
      print(sanitize_line(note.get<std::string>()));
    }
  }
}

/// The records that a new one may have been meant to replace, each with the command that does so.
void print_nearest(const Json& receipt) {
  for (const Json& nearby : member(receipt, "nearest")) {
    const Json& memory = member(nearby, "memory");
    print(fmt("  Still current: {} ({}): {}", cell(memory, "id"), day_of(memory, "recorded_at"),
              shorten(cell(memory, "content"), kRelatedColumns)));
    if (member(nearby, "replace").is_null()) continue;
    print(fmt("    To replace it: memoor resolve {0} {1} --keep {0} --revisions {2},{3}",
              shell_quote(cell(receipt, "id")), shell_quote(cell(memory, "id")), revision_of(receipt),
              revision_of(memory)));
  }
}

bool changes_something(const Json& receipt) { return !text_of(receipt, "diff").empty(); }

std::string conclusion(const Json& reply, const Json& receipts) {
  const std::string status = cell(reply, "status");
  const std::string id = shell_quote(cell(reply, "transaction_id"));
  const std::string records = counted(reply.contains("count") ? count_of(reply, "count") : receipts.size(), "record");
  if (status == "pending") return fmt("Transaction {0} is pending. The owner can run: memoor approve {0}", id);
  if (status == "rejected") return fmt("Transaction {} is rejected.", id);
  if (status == "preview") return fmt("Dry run of {}: nothing was changed.", records);
  if (std::none_of(receipts.begin(), receipts.end(), changes_something)) return "Nothing was changed.";
  return fmt("Changed {} at revision {}. To take it back: memoor undo {}", records, revision_of(reply), id);
}

}  // namespace

std::string cell(const Json& object, std::string_view name) { return sanitize_line(text_of(object, name)); }

Result<> present(const Context& context, const Json& reply, const std::function<void(const Json&)>& view) {
  if (context.arguments.has("--json")) {
    print(sanitize_json(dump(reply, 2)));
  } else {
    view(reply);
  }
  return flush_output();
}

Result<Json> add_later_pages(Connection& connection, std::string_view route, Json query, std::string_view name,
                             Json list) {
  while (!text_of(list, "next_cursor").empty()) {
    query["cursor"] = text_of(list, "next_cursor");
    const Json page = TRY(connection.get(route, query));
    for (const Json& item : member(page, name)) list[name].push_back(item);
    list["next_cursor"] = member(page, "next_cursor");
  }
  return list;
}

Result<Json> get_all_pages(Connection& connection, std::string_view route, Json query, std::string_view name) {
  query.emplace("limit", kMaxPageSize);
  return add_later_pages(connection, route, query, name, TRY(connection.get(route, query)));
}

Result<> present_list(const Context& context, std::string_view route, std::string_view name,
                      std::string_view when_empty, const Row& headings, Row (*row)(const Json& item),
                      const Json& overrides) {
  Json query = context.arguments.request();
  query.update(overrides);
  const Json list = TRY(context.arguments.has("--all") ? get_all_pages(context.connection, route, query, name)
                                                       : context.connection.get(route, query));
  return present(context, list, [&](const Json& reply) {
    std::vector<Row> rows;
    for (const Json& item : member(reply, name)) rows.push_back(row(item));
    if (rows.empty()) return eprint(when_empty);
    print_table(headings, rows);
    if (const std::string cursor = cell(reply, "next_cursor"); !cursor.empty()) {
      eprint(fmt("There are more. Add --all, or --cursor {}", shell_quote(cursor)));
    }
  });
}

std::string counted(size_t count, std::string_view noun) { return fmt("{} {}{}", count, noun, count == 1 ? "" : "s"); }

std::string join_dots(Row parts) {
  std::erase(parts, "");
  return join(parts, " · ");
}

std::string revision_of(const Json& object) { return std::string(truncate(cell(object, "revision"), 10)); }

void print_lines(const Json& list, std::string_view prefix) {
  for (const Json& line : list) print(fmt("{}{}", prefix, sanitize_line(line.get<std::string>())));
}

void print_indented(std::string_view text) {
  const std::string shown = sanitize(text);
  for (const auto line : split(shown, '\n')) print(line.empty() ? "" : fmt("    {}", line));
}

void print_diff(std::string_view diff) {
  if (diff.empty()) return;
  const std::string shown = sanitize(diff.ends_with('\n') ? diff.substr(0, diff.size() - 1) : diff);
  for (const auto line : split(shown, '\n')) {
    if (line.starts_with("--- ") || line.starts_with("+++ ")) {
      print(styled(Style::bold, line));
    } else if (line.starts_with('+') || line.starts_with('-')) {
      print(styled(line.front() == '+' ? Style::green : Style::red, line));
    } else {
      print(line.starts_with("@@") ? styled(Style::cyan, line) : std::string(line));
    }
  }
}

void print_memory(const Json& memory) {
  const std::string status = cell(memory, "status");
  const Json& score = member(memory, "score");
  const std::string facts =
      join_dots({score.is_number() ? fmt("score {:.2f}", score.get<double>()) : "", day_of(memory, "recorded_at"),
                 cell(memory, "relative_dates"), cell(memory, "scope"), cell(memory, "source"), revision_of(memory)});
  print(fmt("{}{}  {}", styled(Style::bold, cell(memory, "id")),
            status == "current" ? "" : styled(Style::yellow, fmt(" [{}]", status)), styled(Style::dim, facts)));
  print_indented(text_of(memory, "content") + (member(memory, "truncated") == true ? " …" : ""));
  if (const Json& replaced = member(memory, "replaced"); replaced.is_object()) {
    print(styled(Style::dim, fmt("  replaced {}", join_dots({cell(replaced, "id"), day_of(replaced, "recorded_at")}))));
  }
}

void print_related(const Json& receipt) {
  for (const Json& other : member(receipt, "related")) {
    const bool conflicts = member(other, "conflict") == true;
    print(fmt("  {} {}: {}", conflicts ? styled(Style::yellow, "May conflict with") : "Related to", cell(other, "id"),
              shorten(cell(other, "content"), kRelatedColumns)));
  }
}

void print_receipts(const Json& reply, Diffs diffs) {
  const Json receipts = reply.contains("results") ? member(reply, "results") : Json::array({reply});
  for (const Json& receipt : receipts) {
    print(headline(receipt));
    if (diffs == Diffs::shown) print_diff(text_of(receipt, "diff"));
    if (receipt.contains("nearest")) {
      print_nearest(receipt);
    } else {
      print_related(receipt);
    }
  }
  print_notes(receipts);
  print(conclusion(reply, receipts));
}

Result<> present_receipts(const Context& context, const Json& reply, Diffs diffs) {
  return present(context, reply, [&](const Json&) { print_receipts(reply, diffs); });
}

}  // namespace memoor::cli
