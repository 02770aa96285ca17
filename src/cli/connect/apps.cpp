#include "cli/connect/apps.hpp"

#include <array>
#include <ranges>

#include "http/message.hpp"
#include "support/crypto.hpp"
#include "support/names.hpp"

namespace memoor::cli {
namespace {

using Kind = App::Kind;

/// Escapes what is not ASCII first, since an app may take each decoded byte for a character.
std::string in_link(const Json& json) { return http::percent_encode(base64(json.dump(-1, ' ', true))); }

std::string cherry_studio_link(const Json& entry) {
  Json servers;
  servers["mcpServers"][kEntryName] = entry;
  return "cherrystudio://mcp/install?servers=" + in_link(servers);
}

std::string chatbox_link(const Json& entry) {
  Json server = entry;
  server["name"] = kEntryName;
  return "chatbox://mcp/install?server=" + in_link(server);
}

constexpr auto kApps = std::to_array<App>({
    {.name = "claude-desktop",
     .title = "Claude Desktop",
     .base = Base::settings,
     .file = "Claude/claude_desktop_config.json",
     .last_step = "Quit Claude Desktop and start it again."},
    {.name = "claude-code",
     .title = "Claude Code",
     .kind = Kind::terminal,
     .file = ".claude.json",
     .names_type = true,
     .hooks = ".claude/settings.json",
     .hook_events = "SessionStart UserPromptSubmit Stop",
     .folder_variable = "CLAUDE_CONFIG_DIR",
     .replaced_prefix = ".claude/",
     .program = "claude",
     .own_folder = ".claude/",
     .rules_file = "CLAUDE.md",
     .last_step = "Start Claude Code again. `claude mcp list` shows whether it connects."},
    {.name = "codex",
     .title = "Codex",
     .kind = Kind::terminal,
     .file = ".codex/config.toml",
     .syntax = &kTomlSyntax,
     .servers = "mcp_servers",
     .hooks = ".codex/hooks.json",
     .hook_events = "SessionStart UserPromptSubmit Stop",
     .folder_variable = "CODEX_HOME",
     .replaced_prefix = ".codex/",
     .program = "codex",
     .rules_file = "AGENTS.md",
     .last_step = "Start Codex again. It runs a new hook only once you have trusted it, under /hooks."},
    {.name = "cursor",
     .title = "Cursor",
     .file = ".cursor/mcp.json",
     .hooks = ".cursor/hooks.json",
     .hook_events = "sessionStart beforeSubmitPrompt afterAgentResponse preCompact",
     .hook_style = HookStyle::cursor,
     .program = "cursor-agent",
     .rules_file = "AGENTS.md",
     .last_step = "Start Cursor again, and check that memoor is on in its MCP settings."},
    {.name = "vscode",
     .title = "VS Code",
     .base = Base::settings,
     .file = "Code/User/mcp.json",
     .servers = "servers",
     .names_type = true,
     .rules_file = "AGENTS.md",
     .last_step = "In VS Code, run \"MCP: List Servers\" and start memoor."},
    {.name = "gemini-cli",
     .title = "Gemini CLI",
     .kind = Kind::terminal,
     .file = ".gemini/settings.json",
     .hooks = ".gemini/settings.json",
     .hook_events = "SessionStart BeforeAgent AfterAgent",
     .hook_style = HookStyle::grouped_in_milliseconds,
     .folder_variable = "GEMINI_CLI_HOME",
     .program = "gemini",
     .own_folder = ".gemini/tmp",
     .rules_file = "GEMINI.md",
     .last_step = "Start Gemini CLI again, in a folder that it trusts. `gemini mcp list` shows whether it connects."},
    {.name = "opencode",
     .title = "OpenCode",
     .kind = Kind::terminal,
     .base = Base::config,
     .file = "opencode/opencode.json",
     .servers = "mcp",
     .variables = "environment",
     .hooks = "opencode/plugins/memoor.ts",
     .hook_style = HookStyle::opencode,
     .program = "opencode",
     .rules_file = "AGENTS.md",
     .last_step = "Start OpenCode again. `opencode mcp list` shows whether it connects."},
    {.name = "antigravity",
     .title = "Antigravity CLI",
     .kind = Kind::terminal,
     .file = ".gemini/config/mcp_config.json",
     .hooks = ".gemini/config/hooks.json",
     .hook_events = "PreInvocation Stop",
     .hook_style = HookStyle::antigravity,
     .program = "agy",
     .own_folder = ".gemini/antigravity-cli",
     .rules_file = "AGENTS.md",
     .last_step = "Start Antigravity CLI again."},
    {.name = "cherry-studio",
     .title = "Cherry Studio",
     .names_type = true,
     .link = cherry_studio_link,
     .last_step = "Then switch memoor on in its MCP settings, and for each assistant that should use it."},
    {.name = "chatbox",
     .title = "Chatbox",
     .link = chatbox_link,
     .last_step = "Then switch memoor on in its MCP settings."},
    {.name = "chatgpt", .title = "ChatGPT", .kind = Kind::web},
    {.name = "claude-web", .title = "Claude", .kind = Kind::web},
    {.name = "gemini-web", .title = "Gemini", .kind = Kind::web},
    {.name = "ollama",
     .title = "Ollama",
     .kind = Kind::gateway,
     .last_step = "If the app has no field for a key, start the server with --trust-local."},
    {.name = "deepseek",
     .title = "DeepSeek",
     .kind = Kind::gateway,
     .last_step = "Choose a model such as deepseek-chat."},
    {.name = "open-webui",
     .title = "Open WebUI",
     .kind = Kind::gateway,
     .last_step = "In Docker, run it with --network=host, so that it reaches this address. All who use that connection "
                  "share your memories."},
});

Keys entry_keys(const App& app) { return {std::string(app.servers), std::string(kEntryName)}; }

}  // namespace

std::span<const App> all_apps() { return kApps; }

Result<const App*> find_app(std::string_view name) {
  const auto names = std::ranges::to<std::vector>(kApps | std::views::transform(&App::name));
  std::string joined = ascii_lower(trim(name));
  std::ranges::replace(joined, ' ', '-');
  for (const App& app : kApps) {
    if (find_name({&app.name, 1}, joined) || (app.kind != Kind::web && fold(app.title) == fold(name))) return &app;
  }
  std::vector<std::string_view> likely = names;
  std::erase_if(likely, [&](std::string_view one) { return !one.starts_with(joined + "-"); });
  if (const auto closest = closest_name(names, joined); closest && likely.empty()) likely = {*closest};
  return fail(Code::invalid_request, fmt("There is no set-up for {}.", quote(name)),
              likely.empty()
                  ? fmt("Choose one of: {}. For another, `memoor client add` makes a token.", join(names, ", "))
                  : fmt("Did you mean {}?", join(likely, " or ")));
}

Result<Path> local_path(const App& app, std::string_view file) {
  if (const auto folder = app.folder_variable != nullptr ? get_env(app.folder_variable) : std::nullopt) {
    return Path(*folder) / file.substr(file.starts_with(app.replaced_prefix) ? app.replaced_prefix.size() : 0);
  }
  const auto home = get_env("HOME");
  if (!home) return fail(Code::invalid_request, fmt("HOME is not set, so {}'s settings cannot be found.", app.title));
  if (app.base == Base::home) return Path(*home) / file;
#ifdef __APPLE__
  if (app.base == Base::settings) return Path(*home) / "Library/Application Support" / file;
#endif
  return Path(get_env("XDG_CONFIG_HOME").value_or(*home + "/.config")) / file;
}

Result<> put_entry(AppFile& file, const App& app, const Json& entry) {
  const Json old = TRY(file.find(entry_keys(app)));
  if (old.contains("url") || old.contains("httpUrl") || old.contains("serverUrl")) {
    return file.refuse(fmt("it already has a server named {}, which is reached by a URL", kEntryName));
  }
  return file.merge(entry_keys(app), entry);
}

Result<> remove_entry(AppFile& file, const App& app) { return file.remove(entry_keys(app)); }

Result<std::string> token_in(const AppFile& file, const App& app) {
  const Json entry = TRY(file.find(entry_keys(app)));
  return text_of(member(entry, app.variables), kTokenVariable);
}

}  // namespace memoor::cli
