#include "cli/connect/apps.hpp"
#include "cli/model.hpp"
#include "cli/project.hpp"
#include "cli/views.hpp"
#include "support/format.hpp"

namespace memoor::cli {
namespace {

/// It never falls back to the `owner` role, because a hook whose token is gone must show nothing.
Result<> act_as_app(const Context& context, std::string_view name) {
  const App& app = *TRY(find_app(name));
  const auto named = context.arguments.find("--file");
  if (!named && app.file.empty()) {
    return fail(Code::invalid_request, fmt("{} keeps its token in no file.", app.title), "Put it in MEMOOR_TOKEN.");
  }
  const Path path = named ? Path(*named) : TRY(local_path(app, app.file));
  const std::string token = TRY(token_in(TRY(AppFile::open(path, *app.syntax)), app));
  if (token.empty()) {
    return fail(Code::unauthorized, fmt("{} holds no token for Memoor.", path.string()),
                fmt("`memoor connect {} --write` adds one.", app.name));
  }
  context.connection.act_as(token);
  return {};
}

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
  if (const auto scope = project_scope(".")) request.emplace("scope", *scope);
  auto pack = context.connection.post("/v1/context", request);
  if (!pack && pack.error().code == Code::unauthorized && arguments.has("--as")) {
    pack.error().hint = fmt("`memoor connect {} --write --rotate` gives it a new one.", arguments.text("--as"));
  }
  return present(context, TRY(std::move(pack)), arguments.has("--hook") ? print_for_hook : print_pack);
}

}  // namespace

Command context_command() {
  return {.name = "context",
          .group = "Read",
          .summary = "Print pinned preferences and this project's notes, for a model",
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
                      {"--hook", "", "Print the JSON that a start hook answers with"},
                      kJsonOption},
          .examples =
              "memoor context\n"
              "memoor context --scope project:site --max-tokens 500\n"
              "memoor context --instructions when is Alpha due",
          .run = print_context};
}

}  // namespace memoor::cli
