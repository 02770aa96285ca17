#include <algorithm>

#include "cli/commands.hpp"
#include "cli/model.hpp"
#include "record/record.hpp"

namespace memoor::cli {
namespace {

void print_pack(const Json& pack) {
  const std::string text = sanitize(text_of(pack, "text"));
  print(std::string_view(text).substr(0, text.find_last_not_of('\n') + 1));
  if (const std::string scopes = cell(pack, "scope_hints"); !scopes.empty()) eprint(fmt("Scopes to try: {}", scopes));
}

void print_for_hook(const Json& pack) {
  Json answer = Json::object();
  if (!member(pack, "memories").empty()) {
    answer["hookSpecificOutput"] = {{"hookEventName", "SessionStart"},
                                    {"additionalContext", sanitize(text_of(pack, "text"))}};
  }
  print(dump(answer));
}

Result<> print_context(const Context& context) {
  const Arguments& arguments = context.arguments;
  if (const auto app = arguments.find("--as")) TRY(act_as_app(context, *app));
  Json request = arguments.request();
  if (const auto query = arguments.find("QUESTION")) {
    request["query"] = *query;
    TRY(prepare_search(context));
  }
  context.connection.work_in(".");
  auto pack = context.connection.post("/v1/context", request);
  if (!pack && pack.error().code == Code::unauthorized && arguments.has("--as")) {
    pack.error().hint = fmt("`memoor connect {} --write --rotate` gives it a new one.", arguments.text("--as"));
  }
  return present(context, TRY(std::move(pack)), arguments.has("--hook") ? print_for_hook : print_pack);
}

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
  return present_list(context, "/v1/memory", "memories", "No memories. `memoor add` saves one.",
                      {"ID", "RECORDED", "SCOPE", "TEXT"}, memory_row);
}

void print_fields(const Json& memory) {
  constexpr std::array<std::string_view, 4> kShownApart = {"content", "properties_text", "replaced", "source_record"};
  for (auto field = memory.begin(); field != memory.end(); ++field) {
    const std::string value = field.key().ends_with("_at") ? time_of(memory, field.key()) : cell(memory, field.key());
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
  return present(context, TRY(context.connection.get(TRY(memory_route(context)))), print_fields);
}

Result<> history(const Context& context) {
  return present(context, TRY(context.connection.get(TRY(memory_route(context)) + "/history")), [](const Json& reply) {
    const Json& versions = member(reply, "versions");
    for (const Json& version : versions) {
      if (&version != &*versions.begin()) print();
      print_memory(version);
    }
  });
}

Result<> domains(const Context& context) {
  const auto row = [](const Json& one) {
    return Row{cell(one, "name"), cell(one, "records"), cell(one, "description")};
  };
  return present_list(context, "/v1/domains", "domains", "No domains.", {"DOMAIN", "RECORDS", "HOLDS"}, row);
}

}  // namespace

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
                   kLimitOption},
       .examples = "memoor search \"when is Alpha due?\"\n"
                   "memoor search 组件有什么要求 --scope project:site\n"
                   "memoor search deadline --as-of 2026-09-01 --json",
       .run = search},
      {.name = "context",
       .summary = "Print the profile and this project's notes, for a model",
       .operands = {"[QUESTION...]"},
       .options = {{"--scope", "SCOPE", "By default, the project of this Git checkout", "scope"},
                   {"--domains", "NAME,...", "Give these domains in place of the project's notes", "domains"},
                   {"--max-tokens", "N", "The budget for the whole text; 2,000 by default", "max_tokens"},
                   {"--privacy", "LEVEL", "Nothing more private than this; internal by default", "privacy"},
                   {"--user", "ID", "This user's memories", "user_id"},
                   {"--instructions", "", "Add how to write a transaction back, for a chat with no tools",
                    "instructions"},
                   {"--as", "CLIENT", "Use the token that `memoor connect` put in this client's file"},
                   {"--file", "PATH", "That file, if not the usual one"},
                   {"--hook", "", "Print the JSON that a start hook answers with"}},
       .examples = "memoor context\n"
                   "memoor context --scope project:site --max-tokens 500\n"
                   "memoor context --instructions when is Alpha due",
       .run = print_context},
      {.name = "list",
       .summary = "List memories, newest first",
       .options = filters_and({kLimitOption, kCursorOption, kAllOption}),
       .examples = "memoor list --scope project:site\nmemoor list --status archived --all",
       .run = list},
      {.name = "show",
       .summary = "Show one memory with all its fields",
       .operands = {"ID"},
       .examples = "memoor show project-alpha-deadline",
       .run = show},
      {.name = "history",
       .summary = "Show every version of a memory, newest first",
       .operands = {"ID"},
       .examples = "memoor history project-alpha-deadline",
       .run = history},
      {.name = "domains", .summary = "List the domains and what belongs in each", .run = domains},
  };
}

}  // namespace memoor::cli
