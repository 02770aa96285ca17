// The commands that show who was given which memories, and that keep a memory from a client.

#include "cli/commands.hpp"

namespace memoor::cli {
namespace {

constexpr size_t kExcerptColumns = 60;

std::string excerpt_of(const Json& memory) {
  if (memory.is_null()) return "(no longer in the vault)";
  const std::string text = cell(memory, "content");
  const std::string_view start = truncate_tokens(text, kExcerptColumns / 4);
  return fmt("{}{}", start, start.size() < text.size() ? "…" : "");
}

void print_entry(const Json& entry) {
  print(styled(Style::bold, join_dots({"#" + cell(entry, "number"), time_of(entry, "time"), cell(entry, "client"),
                                       cell(entry, "kind"), cell(entry, "scope")})));
  const Json& items = member(entry, "memories");
  for (const Json& item : items) {
    print(fmt("  {}  {}", styled(Style::cyan, cell(item, "id")),
              join_dots({excerpt_of(member(item, "memory")), member(item, "by_profile") == true ? "profile" : "",
                         member(item, "withheld") == true ? "now withheld" : ""})));
  }
  if (const size_t more = count_of(entry, "count") - items.size(); more > 0) {
    print(fmt("  and {} more: memoor reads --entry {}", more, cell(entry, "number")));
  }
}

Result<> show_reads(const Context& context) {
  const Arguments& arguments = context.arguments;
  if (arguments.has("--entry")) {
    std::string number = arguments.text("--entry");
    std::erase(number, '#');
    return present(context, TRY(context.connection.get("/v1/reads/" + percent_encode(number))), print_entry);
  }
  Json query = arguments.request();
  if (arguments.has("ID")) {
    query["memory"] = TRY(whole_id(context, IdKind::memory, arguments.text("ID")));
    query["max_memories"] = 1;
  }
  const Json list = TRY(arguments.has("--all") ? get_all_pages(context.connection, "/v1/reads", query, "entries")
                                               : context.connection.get("/v1/reads", query));
  return present(context, list, [](const Json& reply) {
    if (member(reply, "entries").empty()) print("No reads are logged.");
    for (const Json& entry : member(reply, "entries")) print_entry(entry);
    if (const std::string cursor = cell(reply, "next_cursor"); !cursor.empty())
      eprint(fmt("There are more: add --all, or --cursor {}", cursor));
  });
}

/// `client withhold` and `client allow`.
Result<> change_withheld(const Context& context) {
  const Arguments& arguments = context.arguments;
  const std::string route = fmt("/v1/clients/{}/withheld", percent_encode(arguments.text("NAME")));
  const char* method = arguments.command().name == "client allow" ? "DELETE" : "POST";
  const std::string id = arguments.has("ID") ? TRY(whole_id(context, IdKind::memory, arguments.text("ID"))) : "";
  const Json reply =
      TRY(arguments.has("ID") ? context.connection.call(method, route, {{"id", id}}) : context.connection.get(route));
  return present(context, reply, [&](const Json& list) {
    const Json& memories = member(list, "memories");
    print(fmt("{} kept from {}{}", memories.empty() ? "Nothing is" : "Memories", sanitize_line(arguments.text("NAME")),
              memories.empty() ? "." : ":"));
    for (const Json& memory : memories)
      print(fmt("  {}  {}", styled(Style::cyan, cell(memory, "id")), excerpt_of(memory)));
  });
}

}  // namespace

std::vector<Command> readership_commands() {
  return {
      {.name = "client withhold",
       .summary = "Keep one memory from a client, or list those that are",
       .operands = {"NAME", "[ID]"},
       .examples = "memoor client withhold claude-code m-4k7q2x9d1bfe",
       .run = change_withheld},
      {.name = "client allow",
       .summary = "Let a client have a withheld memory again",
       .operands = {"NAME", "ID"},
       .examples = "memoor client allow claude-code m-4k7q2x9d1bfe",
       .run = change_withheld},
      {.name = "reads",
       .summary = "List which client was given which memories, newest first",
       .operands = {"[ID]"},
       .options = {{"--client", "NAME", "Only what this client was given", "client"},
                   {"--entry", "N", "Show all the memories of one entry"},
                   kLimitOption,
                   kCursorOption,
                   kAllOption},
       .examples = "memoor reads --client chatgpt\n"
                   "memoor reads m-4k7q2x9d1bfe",
       .run = show_reads},
  };
}

}  // namespace memoor::cli
