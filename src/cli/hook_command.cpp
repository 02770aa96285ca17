// `memoor hook`, and the command that delivers a hook's input when the launcher knows of no server.

#include <charconv>

#include "cli/commands.hpp"
#include "cli/connect/apps.hpp"
#include "hooks/dialects.hpp"
#include "platform/hook/launcher.hpp"
#include "platform/this_process.hpp"

namespace memoor::cli {
namespace {

int64_t milliseconds_left(const Arguments& arguments) {
  const std::string text = arguments.text(kDeadlineOption);
  int64_t deadline = 0;
  std::from_chars(text.data(), text.data() + text.size(), deadline);
  const auto time = std::chrono::system_clock::now().time_since_epoch();
  return std::clamp<int64_t>(deadline - std::chrono::duration_cast<std::chrono::milliseconds>(time).count(), 0,
                             INT32_MAX);
}

/// Lets the next hook reach this owner without the main program.
void link_socket(const Context& context, const OwnerInfo& owner) {
  const Home& home = context.settings.service.home;
  const auto run_folder = RunFolder::open(home);
  if (!run_folder) return;
  const std::string vault =
      context.arguments.find("--vault").or_else([] { return get_env("MEMOOR_VAULT"); }).value_or("");
  const Path link = home.run_folder() / hook_link_name(vault);
  std::error_code ignored;
  std::filesystem::remove(link, ignored);
  std::filesystem::create_symlink(run_folder->socket(owner.vault).filename(), link, ignored);
}

Result<> deliver_hook(const Context& context) {
  const Arguments& arguments = context.arguments;
  Connection& connection = context.connection;
  ignore_broken_pipes();
  const std::string agent = arguments.text("AGENT"), input = TRY(read_all(kStandardInput, "standard input"));
  const hooks::Agent known = TRY(hooks::find_agent(agent));
  const auto read = TRY(hooks::read_input(known, input, arguments.text("--event"), hooks::Files::elsewhere));
  std::error_code ignored;
  Json query = {{"as", arguments.text("--as")},
                {"event", arguments.text("--event")},
                {"folder", std::filesystem::current_path(ignored).string()}};
  if (connection.is_remote()) {
    if (!get_env("MEMOOR_TOKEN")) TRY(act_as_app(context, agent));
    connection.work_in(read.event && !read.event->session.folder.empty() ? read.event->session.folder : ".");
  } else {
    connection.allow_download();
    TRY(connection.get("/healthz"));
    if (const auto& owner = connection.owner()) link_socket(context, *owner);
  }
  query["wait_ms"] = milliseconds_left(arguments);
  print(dump(TRY(connection.json_of({"POST", with_query("/v1/hooks/" + percent_encode(agent), query), {}, input}))));
  return {};
}

}  // namespace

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

std::vector<Command> hook_commands() {
  std::vector<Option> options = {
      {"--as", "CLIENT", "The client to act as, if not the one named after the agent"},
      {"--event", "NAME", "The event, for an agent whose input does not name it"},
      {"--file", "PATH", "With --url: the agent's file that holds its token, if not the usual one"}};
  // This entry is for the help. program.cpp starts the launcher without parsing the words.
  std::vector<Command> commands = {{.name = "hook",
                                    .takes_json = false,
                                    .summary = "Answer a coding agent's hook; `connect --hook` sets that up",
                                    .operands = {"AGENT"},
                                    .options = options,
                                    .examples = "memoor hook claude-code < input.json",
                                    .run = deliver_hook}};
  options.push_back({kDeadlineOption, "TIME", "When the hook gives up"});
  commands.push_back({.name = kDeliverHookCommand,
                      .is_hidden = true,
                      .takes_json = false,
                      .summary = "Deliver a hook's input, starting a process that owns the vault if need be",
                      .operands = {"AGENT"},
                      .options = options,
                      .run = deliver_hook});
  return commands;
}

}  // namespace memoor::cli
