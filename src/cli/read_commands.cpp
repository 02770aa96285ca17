#include <algorithm>
#include <array>

#include "cli/model.hpp"
#include "cli/views.hpp"
#include "support/error_text.hpp"
#include "support/format.hpp"

namespace memoor::cli {
namespace {

using namespace std::chrono_literals;

constexpr size_t kListedColumns = 200;

void print_recall(const Json& recall) {
  const Json& memories = member(recall, "memories");
  if (memories.empty()) eprint("Nothing matches.");
  for (const Json& memory : memories) {
    if (&memory != &*memories.begin()) print();
    print_memory(memory);
    for (const Json& reason : member(memory, "reasons")) {
      const std::string_view changed = member(reason, "changed") == true ? " (changed since)" : "";
      print(styled(Style::dim, fmt("  rests on {}{}", cell(reason, "id"), changed)));
      if (reason.contains("content")) print_indented(text_of(reason, "content"));
    }
  }
  for (const Json& conflict : member(recall, "conflicts")) {
    print(
        fmt("\n{} {}. See `memoor review`.", styled(Style::yellow, "These seem to conflict:"), cell(conflict, "ids")));
  }
  if (const std::string scopes = cell(recall, "scope_hints"); !scopes.empty()) eprint(fmt("Scopes to try: {}", scopes));
}

Result<> search(const Context& context) {
  TRY(prepare_search(context));
  Json request = context.arguments.request();
  request["query"] = context.arguments.text("QUERY");
  const Json recall = TRY(context.connection.post("/v1/remember", request));
  if (member(recall, "index") != "fresh") {
    warn(fmt("The index is {}. {}", cell(recall, "index"),
             explain_index(context.connection, cell(recall, "index_detail"))));
  }
  TRY(present(context, recall, print_recall));
  if (member(recall, "memories").empty() && !request.contains("min_score") && !context.arguments.has("--json")) {
    eprint("To see weaker matches too, add --min-score 0.");
  }
  return {};
}

Row memory_row(const Json& memory) {
  const std::string status = cell(memory, "status");
  return {cell(memory, "id"), day_of(memory, "recorded_at"), cell(memory, "scope"),
          (status == "current" ? "" : fmt("[{}] ", status)) + shorten(cell(memory, "content"), kListedColumns)};
}

Result<> list(const Context& context) {
  return present_list(context, {"/v1/memory",
                                "memories",
                                "No memories. `memoor add` saves one.",
                                {"ID", "RECORDED", "SCOPE", "TEXT"},
                                memory_row});
}

void print_fields(const Json& memory) {
  constexpr std::array<std::string_view, 3> kShownApart = {"content", "replaced", "source_record"};
  for (auto field = memory.begin(); field != memory.end(); ++field) {
    const std::string value = cell(memory, field.key());
    if (value.empty() || *field == false || std::ranges::contains(kShownApart, field.key())) continue;
    print(fmt("{} {}", styled(Style::dim, fmt("{:14}", sanitize_line(field.key()))), value));
  }
  print();
  print_indented(text_of(memory, "content"));
  if (const Json& source = member(memory, "source_record"); source.is_object()) {
    print(styled(Style::dim, fmt("\nIts source, {}:", cell(source, "path"))));
    print_indented(text_of(source, "content"));
  }
}

Result<> show(const Context& context) {
  return present(context, TRY(context.connection.get(memory_route(context))), print_fields);
}

Result<> history(const Context& context) {
  return present(context, TRY(context.connection.get(memory_route(context) + "/history")), [](const Json& reply) {
    const Json& versions = member(reply, "versions");
    for (const Json& version : versions) {
      if (&version != &*versions.begin()) print();
      print_memory(version);
    }
  });
}

Row domain_row(const Json& domain) {
  return {cell(domain, "name"), cell(domain, "records"), cell(domain, "description")};
}

Result<> domains(const Context& context) {
  return present_list(context, {"/v1/domains", "domains", "No domains.", {"DOMAIN", "RECORDS", "HOLDS"}, domain_row});
}

}  // namespace

std::string memory_route(const Context& context) {
  return "/v1/memory/" + percent_encode(context.arguments.text("ID"));
}

Result<> prepare_search(const Context& context) {
  const bool served = context.connection.is_served();
  const ServiceOptions& options = context.settings.service;
  const auto report = [](const Result<std::string>& fetched) {
    if (!fetched) warn(message_with_hint(fetched.error()));
  };
  if (!served && model_is_missing(options.embedding)) report(download_model(options.embedding));
  if (!served && reranker_is_missing(options.rerank)) report(download_reranker(options.rerank));
  TRY(wait_for_index(context.connection, served ? 2s : 20s));
  return {};
}

std::vector<Option> filters_and(std::initializer_list<Option> more) {
  std::vector<Option> options = {
      {"--scope", "SCOPE", "Only this scope", "scope"},
      {"--domain", "NAME", "Only this domain", "domain"},
      {"--status", "STATUS", "Only this status, such as archived; or all", "status"},
      {"--kind", "KIND", "Only fact, or only preference", "kind"},
      {"--pinned", "", "Only pinned memories", "pinned"},
      {"--client", "NAME", "Only what this client wrote", "client"},
      {"--user", "ID", "Only this user's", "user_id"},
      {"--privacy", "LEVEL", "Nothing more private than this", "privacy"},
  };
  options.append_range(more);
  return options;
}

std::vector<Command> read_commands() {
  return {
      {.name = "search",
       .group = "Read",
       .summary = "Find memories by meaning and by keyword",
       .operands = {"QUERY..."},
       .options = {{"--scope", "SCOPE", "Search this scope, with `user` and `global`", "scope"},
                   {"--cross-scope", "", "Also search other scopes, ranked lower", "cross_scope"},
                   {"--domains", "NAME,...", "Search only these domains", "domains"},
                   {"--user", "ID", "Search this user's memories", "user_id"},
                   {"--as-of", "DATE", "Find what held at that time", "as_of"},
                   {"--history", "", "Include replaced and archived versions", "include_history"},
                   {"--min-score", "0..1", "Leave out weaker matches; 0 leaves out none", "min_score"},
                   {"--max-tokens", "N", "Stop at about this much text", "max_tokens"},
                   {"--reasons", "", "Also show what each memory rests on", "reasons"},
                   kLimitOption,
                   kJsonOption},
       .examples = "memoor search \"when is Alpha due?\"\n"
                   "memoor search 组件有什么要求 --scope project:site\n"
                   "memoor search deadline --as-of 2026-09-01 --json",
       .run = search},
      context_command(),
      {.name = "list",
       .group = "Read",
       .summary = "List memories, newest first",
       .options = filters_and({kLimitOption, kCursorOption, kAllOption, kJsonOption}),
       .examples = "memoor list --scope project:site\nmemoor list --status archived --all",
       .run = list},
      {.name = "show",
       .group = "Read",
       .summary = "Show one memory with all its fields",
       .operands = {"ID"},
       .options = {kJsonOption},
       .examples = "memoor show project-alpha-deadline",
       .run = show},
      {.name = "history",
       .group = "Read",
       .summary = "Show every version of a memory, newest first",
       .operands = {"ID"},
       .options = {kJsonOption},
       .examples = "memoor history project-alpha-deadline",
       .run = history},
      {.name = "domains",
       .group = "Read",
       .summary = "List the domains and what belongs in each",
       .options = {kJsonOption},
       .examples = "memoor domains",
       .run = domains},
  };
}

}  // namespace memoor::cli
