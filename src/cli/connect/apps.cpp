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
     .folder_variable = "CLAUDE_CONFIG_DIR",
     .replaced_prefix = ".claude/",
     .rules_file = "CLAUDE.md",
     .last_step = "Start Claude Code again. `claude mcp list` shows whether it connects."},
    {.name = "codex",
     .title = "Codex",
     .kind = Kind::terminal,
     .file = ".codex/config.toml",
     .syntax = &kTomlSyntax,
     .servers = "mcp_servers",
     .hooks = ".codex/hooks.json",
     .folder_variable = "CODEX_HOME",
     .replaced_prefix = ".codex/",
     .rules_file = "AGENTS.md",
     .last_step = "Start Codex again. It runs a new hook only once you have trusted it, under /hooks."},
    {.name = "cursor",
     .title = "Cursor",
     .file = ".cursor/mcp.json",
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
     .folder_variable = "GEMINI_CLI_HOME",
     .rules_file = "GEMINI.md",
     .last_step = "Start Gemini CLI again, in a folder that it trusts. `gemini mcp list` shows whether it connects."},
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
});

Keys entry_keys(const App& app) { return {std::string(app.servers), std::string(kEntryName)}; }

}  // namespace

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
  return Path(*home) / "Library/Application Support" / file;
#else
  return Path(get_env("XDG_CONFIG_HOME").value_or(*home + "/.config")) / file;
#endif
}

Result<> put_entry(AppFile& file, const App& app, const Json& entry) {
  const Json old = TRY(file.find(entry_keys(app)));
  if (old.contains("url") || old.contains("httpUrl")) {
    return file.refuse(fmt("it already has a server named {}, which is reached by a URL", kEntryName));
  }
  return file.merge(entry_keys(app), entry);
}

Result<std::string> token_in(const AppFile& file, const App& app) {
  const Json entry = TRY(file.find(entry_keys(app)));
  return text_of(member(entry, "env"), kTokenVariable);
}

Result<> put_hook(AppFile& file, const std::string& command, std::string_view mark) {
  Keys keys = {"hooks", "SessionStart"};
  const Json groups = TRY(file.find(keys));
  if (!groups.is_null() && !groups.is_array()) return file.refuse("`SessionStart` in it is not a list");
  for (size_t group = 0; group < groups.size(); ++group) {
    const Json& hooks = member(groups[group], "hooks");
    for (size_t hook = 0; hooks.is_array() && hook < hooks.size(); ++hook) {
      if (!text_of(hooks[hook], "command").contains(mark)) continue;
      keys.insert(keys.end(), {std::to_string(group), "hooks", std::to_string(hook), "command"});
      return file.merge(keys, command);
    }
  }
  Json added;
  added["hooks"].push_back({{"type", "command"}, {"command", command}});
  if (groups.is_null()) return file.merge(keys, Json::array({added}));
  keys.push_back(std::to_string(groups.size()));
  return file.merge(keys, added);
}

}  // namespace memoor::cli
