#include "cli/connect/grant.hpp"
#include "cli/connect/launch.hpp"
#include "cli/connect/notes.hpp"
#include "cli/setting.hpp"
#include "cli/views.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

Result<Language> language_of(const Arguments& arguments) {
  const std::string locale = get_env("LC_ALL").or_else([] { return get_env("LANG"); }).value_or("");
  const auto language =
      parse_name<Language>(arguments.find("--language").value_or(locale.starts_with("zh") ? "zh" : "en"));
  if (!language) return fail(Code::invalid_request, "--language must be `en` or `zh`.");
  return *language;
}

Result<> check_options(const Arguments& arguments, const App& app, const Launch& launch) {
  if ((arguments.has("--write") || arguments.has("--file")) && app.file.empty()) {
    return fail(Code::invalid_request, fmt("{} has no file to write.", app.title),
                fmt("`memoor connect {}` prints what it needs.", app.name));
  }
  if (arguments.has("--hook") && (app.hooks.empty() || launch.crosses_wsl())) {
    return fail(Code::invalid_request,
                fmt("There is no start hook for {}{}.", app.title, app.hooks.empty() ? "" : " on Windows"),
                "--agents-md prints lines that ask an agent to fetch the context itself.");
  }
  if (arguments.has("--agents-md") && (arguments.has("--write") || arguments.has("--hook"))) {
    return fail(Code::invalid_request, "--agents-md only prints its lines.", "Run it by itself, with >> AGENTS.md.");
  }
  return {};
}

Result<> print_text(const Context& context, const char* name, std::string_view text) {
  return present(context, {{name, text}}, [&](const Json&) { print(text); });
}

Result<> connect_web(const Context& context, const App& app, Language language) {
  if (!context.arguments.has("--json")) {
    eprint(
        fmt("Put this in {}'s memory or custom instructions. It says when to consult the vault, and holds no facts:\n",
            app.title));
  }
  TRY(print_text(context, "routing_note", routing_note(language)));
  if (context.arguments.has("--json")) return {};
  const std::string& url = context.settings.server.public_url;
  eprint(url.empty() ? "\nIts tools need a server with a public HTTPS address: see `memoor serve --public-url`."
                     : fmt("\nThe address for its connector is {}{}mcp.", url, url.ends_with('/') ? "" : "/"));
  eprint("Without them, paste what `memoor context --instructions QUESTION` prints.");
  return {};
}

/// The set-up of one app that runs `memoor mcp`.
class Setup {
 public:
  Setup(const Context& context, const App& app, const Launch& launch)
      : context_(context),
        app_(app),
        launch_(launch),
        writes_(context.arguments.has("--write")),
        hooks_(context.arguments.has("--hook")) {}

  Result<Json> run() {
    TRY(find_files());
    // A trial edit comes first, so that any failure happens before the old token is replaced.
    if (writes_) TRY(edit_files("", Saving::no));
    Json outcome;
    outcome["client"] =
        TRY(grant_for(context_, context_.arguments.find("--name").value_or(std::string(app_.name)), known_token()));
    const std::string token = text_of(outcome["client"], "token");
    if (!servers_.empty()) outcome["file"] = servers_.string();
    if (hooks_) outcome["hook_file"] = hook_file_.string();
    if (writes_) {
      outcome["client"].erase("token");
      outcome["done"] = TRY(edit_files(token, Saving::yes));
      return outcome;
    }
    if (app_.link != nullptr) outcome["link"] = app_.link(launch_.entry(token));
    AppFile servers(*app_.syntax), hooks(kJsonSyntax);
    TRY(edit(servers, shares_file() ? servers : hooks, token));
    outcome["configuration"] = servers.text();
    if (!hooks.text().empty()) outcome["hook"] = hooks.text();
    return outcome;
  }

 private:
  enum class Saving { no, yes };

  bool shares_file() const { return !hooks_ || app_.hooks == app_.file; }

  Result<> find_files() {
    if (app_.file.empty()) return {};
    const auto named = context_.arguments.find("--file");
    const auto found = named ? resolve_path(*named, ".") : launch_.servers_file();
    if (!found && writes_) return std::unexpected(found.error());
    if (std::error_code ignored; found) servers_ = std::filesystem::absolute(*found, ignored);
    hook_file_ = shares_file() ? servers_ : resolve_path(TRY(local_path(app_, app_.hooks)), ".");
    return {};
  }

  std::string known_token() const {
    const auto file = AppFile::open(servers_, *app_.syntax);
    return file ? token_in(*file, app_).value_or("") : "";
  }

  /// The hook reads the token from the app's entry, so there is one copy, and none in a command line.
  Result<> edit(AppFile& servers, AppFile& hooks, std::string_view token) const {
    TRY(put_entry(servers, app_, launch_.entry(token)));
    if (!hooks_) return {};
    std::vector<std::string> words = {"context", "--hook", "--as", std::string(app_.name)};
    const std::string mark = join(words, " ");
    if (context_.arguments.has("--file")) words.insert(words.end(), {"--file", servers_});
    return put_hook(hooks, launch_.command_line(words), mark);
  }

  /// Reads the files anew each time, since a running app may write them.
  Result<std::vector<std::string>> edit_files(std::string_view token, Saving saving) const {
    std::vector<AppFile> files = {TRY(AppFile::open(servers_, *app_.syntax))};
    if (!shares_file()) files.push_back(TRY(AppFile::open(hook_file_, kJsonSyntax)));
    TRY(edit(files.front(), files.back(), token));
    std::vector<std::string> done;
    for (const AppFile& file : files) {
      TRY(file.check_writable());
      if (saving == Saving::no) continue;
      done.push_back(TRY(file.save(done.empty() ? AppFile::Holds::token : AppFile::Holds::no_token)));
    }
    return done;
  }

  const Context& context_;
  const App& app_;
  const Launch& launch_;
  bool writes_, hooks_;
  Path servers_, hook_file_;
};

/// Only what is to be pasted goes to standard output.
void print_outcome(const Json& outcome, const App& app, const Launch& launch) {
  const Json& client = member(outcome, "client");
  const std::string token_is = text_of(client, "token_is");
  eprint(describe_client(client) + (token_is == "kept" ? " It keeps its token."
                                    : token_is == "replaced"
                                        ? " It has a new token, and the earlier one no longer works."
                                        : ""));
  print_lines(member(outcome, "done"));
  if (outcome.contains("link")) {
    eprint(fmt("Open this link, which holds the token, on the computer that has {}:\n", app.title));
    print(text_of(outcome, "link"));
    eprint("\nOr import this JSON in its MCP settings:\n\n" + text_of(outcome, "configuration"));
  } else if (outcome.contains("configuration")) {
    eprint(fmt("Add this to {}, or let --write do so. It holds the token, so keep it out of Git:\n",
               outcome.contains("file") ? cell(outcome, "file") : fmt("{}'s {}", app.title, app.file)));
    print(text_of(outcome, "configuration"));
  }
  if (outcome.contains("hook")) {
    eprint(fmt("And this to {}:\n", cell(outcome, "hook_file")));
    print(text_of(outcome, "hook"));
  }
  eprint(app.last_step);
  if (app.rules_file.empty() || outcome.contains("hook_file")) return;
  eprint("\nAgents seldom ask unprompted. To give this one the project's notes as it starts:");
  if (!app.hooks.empty() && !launch.crosses_wsl()) eprint(fmt("  memoor connect {} --hook --write", app.name));
  eprint(fmt("  memoor connect {} --agents-md >> {}", app.name, app.rules_file));
}

Result<> connect(const Context& context) {
  const App& app = *TRY(find_app(context.arguments.text("CLIENT")));
  const Language language = TRY(language_of(context.arguments));
  const Launch launch = TRY(Launch::plan(context, app));
  TRY(check_options(context.arguments, app, launch));
  if (context.arguments.has("--agents-md")) {
    // The file is shared with other people and machines, so it names no path unless it must.
    const std::string command = launch.crosses_wsl() ? launch.command_line({"context"}) : "memoor context";
    return print_text(context, "agents_md", agent_rules(language, command));
  }
  if (app.kind == App::Kind::web) return connect_web(context, app, language);
  return present(context, TRY(Setup(context, app, launch).run()),
                 [&](const Json& outcome) { print_outcome(outcome, app, launch); });
}

}  // namespace

Command connect_command() {
  std::vector<Option> options = {
      {"--write", "", "Merge it into the client's file, keeping a backup"},
      {"--hook", "", "Also run `memoor context` as a session starts (claude-code, codex, gemini-cli)"},
      {"--agents-md", "", "Only print lines for AGENTS.md"},
      {"--file", "PATH", "The file of its MCP servers, if not the usual one"},
      {"--name", "NAME", "The name of its token, if not CLIENT"},
      {"--rotate", "", "Replace its token"},
      {"--runs-on", "SYSTEM", "Under WSL, where the client runs: windows or here"},
      {"--language", "LANGUAGE", "Of what is written for a model: en or zh"},
      {"--role", "ROLE", "read, propose, add or write (the default)", "role"},
  };
  options.append_range(limit_options());
  return {.name = "connect",
          .group = "Access",
          .summary = "Set up an AI client, with a token of its own",
          .operands = {"CLIENT"},
          .options = std::move(options),
          .examples =
              "memoor connect claude-desktop --write\n"
              "memoor connect claude-code --write --hook    # or codex, gemini-cli\n"
              "memoor connect cursor --role add             # or vscode\n"
              "memoor connect cherry-studio                 # or chatbox\n"
              "memoor connect chatgpt                       # or claude-web, gemini-web",
          .run = connect};
}

}  // namespace memoor::cli
