// The commands for coding agents' kept turns, and for the project of a checkout.

#include "cli/commands.hpp"
#include "memory/project/checkout.hpp"

namespace memoor::cli {
namespace {

void print_turn(const Json& turn) {
  print(fmt("{}  {}", styled(Style::cyan, cell(turn, "id")),
            styled(Style::dim, join_dots({time_of(turn, "recorded_at"), cell(turn, "agent"), cell(turn, "scope"),
                                          cell(turn, "project_package"),
                                          member(turn, "privacy") == "internal" ? "" : cell(turn, "privacy"),
                                          member(turn, "truncated") == true ? "excerpt" : ""}))));
  print_indented(text_of(turn, "content"));
}

Result<> present_turns(const Context& context, const Json& request) {
  context.connection.work_in(".");
  const Json found = TRY(context.connection.post("/v1/sessions/search", request));
  if (member(found, "index") == "stale")
    warn("Some turns are not indexed by meaning yet, and are found only by their words.");
  return present(context, found, [&](const Json&) {
    const Json& turns = member(found, "turns");
    for (const Json& turn : turns) {
      if (&turn != &*turns.begin()) print();
      print_turn(turn);
    }
    if (!turns.empty()) return;
    eprint(request.contains("query") ? "No kept turn matches." : "No turns are kept here.");
    if (!request.contains("cross_scope") && find_checkout(".")) eprint("--cross-scope covers the other projects too.");
  });
}

Result<> list_turns(const Context& context) { return present_turns(context, context.arguments.request()); }

Result<> search_turns(const Context& context) {
  TRY(prepare_search(context));
  Json request = context.arguments.request();
  request["query"] = context.arguments.text("QUERY");
  return present_turns(context, request);
}

Result<> show_turn(const Context& context) {
  return present(context,
                 TRY(context.connection.get("/v1/sessions/turns/" + percent_encode(context.arguments.text("ID")))),
                 print_turn);
}

/// The project of this checkout.
Result<Json> this_project(const Context& context, std::string_view hint) {
  context.connection.work_in(".");
  Json project = TRY(context.connection.get("/v1/project"));
  if (member(project, "scope").is_null())
    return fail(Code::invalid_request, "This folder is in no Git checkout.", std::string(hint));
  return project;
}

/// The scope that `--scope` names or the checkout has. Empty under `--all`.
Result<std::string> chosen_scope(const Context& context) {
  const Arguments& arguments = context.arguments;
  if (arguments.has("--all") && arguments.has("--scope"))
    return fail(Code::invalid_request, "Give either --all or --scope.");
  if (arguments.has("--all")) return "";
  if (arguments.has("--scope")) return parse_scope(arguments.text("--scope"));
  return text_of(TRY(this_project(context, "Name a project with --scope, or give --all.")), "scope");
}

template <bool kIsOn>
Result<> set_keeping(const Context& context) {
  const std::string scope = TRY(chosen_scope(context));
  const Json keeping = TRY(context.connection.post("/v1/sessions/keeping", {{"keep", kIsOn}, {"scope", scope}}));
  return present(context, keeping, [&](const Json&) {
    if (kIsOn) return print(describe_keeping(keeping));
    print(fmt("Turns are no longer kept or handed over{}.", scope.empty() ? "" : " in " + sanitize_line(scope)));
    eprint("Those that are kept already can be searched until they expire, or until `memoor sessions forget`.");
  });
}

Result<> forget_turns(const Context& context) {
  Json request = {{"id", context.arguments.text("ID")}};
  if (context.arguments.has("ID")) {
    if (context.arguments.has("--all") || context.arguments.has("--scope")) {
      return fail(Code::invalid_request, "Give either a turn's id, or --all or --scope.");
    }
  } else {
    const std::string scope = TRY(chosen_scope(context));
    request = {{"scope", scope}, {"all", scope.empty()}};
    const std::string question =
        fmt("Delete the kept turns of {} for good? [y/N]", scope.empty() ? "all projects" : sanitize_line(scope));
    if (!context.arguments.has("--yes") &&
        !ascii_lower(TRY(ask_to_confirm(question, "Nothing was deleted"))).starts_with('y')) {
      return fail(Code::invalid_request, "Nothing was deleted.");
    }
  }
  return present(context, TRY(context.connection.post("/v1/sessions/forget", request)),
                 [](const Json& reply) { print(fmt("Deleted {}.", counted(count_of(reply, "deleted"), "turn"))); });
}

void print_project(const Json& project) {
  print(join_dots({cell(project, "scope"), cell(project, "repository"), cell(project, "package")}));
}

Result<> show_project(const Context& context) {
  return present(context, TRY(this_project(context, "`memoor project list` shows the known ones.")), print_project);
}

Result<> list_projects(const Context& context) {
  const auto row = [](const Json& one) {
    return Row{cell(one, "scope"), cell(one, "repository"), cell(one, "folder")};
  };
  return present_list(context, "/v1/projects", "checkouts", "No checkout has called yet.",
                      {"SCOPE", "REPOSITORY", "FOLDER"}, row);
}

Result<> use_scope(const Context& context) {
  const std::string typed = context.arguments.text("SCOPE");
  const std::string before =
      text_of(TRY(this_project(context, "Run it in the repository that is to have the scope.")), "scope");
  const Json project = TRY(context.connection.post(
      "/v1/project", {{"scope", parse_scope(typed) ? typed : fmt("{}{}", kProjectPrefix, typed)}}));
  return present(context, project, [&](const Json&) {
    print_project(project);
    if (const std::string scope = text_of(project, "scope"); scope != before) {
      eprint(fmt("Any memories of {} stay there. To bring them along: memoor scope merge {} {}", sanitize_line(before),
                 shell_quote(before), shell_quote(scope)));
    }
  });
}

}  // namespace

std::string describe_keeping(const Json& keeping) {
  if (member(keeping, "keep") == false) return "No turns are kept. `memoor sessions on --all` turns that on.";
  constexpr size_t kDay = 86'400;
  const size_t seconds = count_of(keeping, "retention_seconds");
  const std::string off_in = cell(keeping, "off_in");
  return fmt("Each prompt and final reply is kept word for word {}, with secrets masked, outside Git{}.",
             seconds == 0 ? "until you delete it"
                          : "for " + (seconds < kDay ? counted(seconds, "second") : counted(seconds / kDay, "day")),
             off_in.empty() ? "" : ", except in " + off_in);
}

std::vector<Command> session_commands() {
  const Option scope{"--scope", "SCOPE", "By default, the project of this Git checkout", "scope"};
  const Option all{"--all", "", "Every project"};
  const std::vector<Option> filters = {scope,
                                       {"--cross-scope", "", "Every project", "cross_scope"},
                                       {"--user", "ID", "This user's turns", "user_id"},
                                       kLimitOption};
  return {
      {.name = "sessions",
       .summary = "Show coding agents' last turns; search, stop or delete what is kept",
       .options = filters,
       .examples = "memoor sessions\nmemoor sessions search how did we fix the flaky login test",
       .run = list_turns},
      {.name = "sessions search",
       .summary = "Find past work by meaning and by keyword",
       .operands = {"QUERY..."},
       .options = filters,
       .examples = "memoor sessions search how did we fix the deadlock last month",
       .run = search_turns},
      {.name = "sessions show",
       .summary = "Show one turn in full",
       .operands = {"ID"},
       .examples = "memoor sessions show turn:12",
       .run = show_turn},
      {.name = "sessions off",
       .summary = "Keep no more turns in this project",
       .options = {scope, all},
       .examples = "memoor sessions off\nmemoor sessions off --all",
       .run = set_keeping<false>},
      {.name = "sessions on", .summary = "Keep turns again", .options = {scope, all}, .run = set_keeping<true>},
      {.name = "sessions forget",
       .summary = "Delete one kept turn for good, or all of this project's",
       .operands = {"[ID]"},
       .options = {scope, all, {"--yes", "", "Do not ask"}},
       .examples = "memoor sessions forget turn:12\nmemoor sessions forget --all --yes",
       .run = forget_turns},
      {.name = "project", .summary = "Show which scope this Git checkout has, or move one to it", .run = show_project},
      {.name = "project list",
       .summary = "List the checkouts that have called, with their scopes",
       .run = list_projects},
      {.name = "project use",
       .summary = "Give a scope to this repository, taking it from any other",
       .operands = {"SCOPE"},
       .examples = "memoor project use project:backend",
       .run = use_scope},
  };
}

}  // namespace memoor::cli
