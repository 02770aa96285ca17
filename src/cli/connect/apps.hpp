#pragma once

// The AI clients that `memoor connect` knows. Here they are apps, since a client is the holder of a token.

#include "cli/connect/app_file.hpp"

namespace memoor::cli {

/// The folder that the path of an app's file is relative to.
enum class Base {
  home,
  /// `%APPDATA%`, `~/Library/Application Support` or `~/.config`.
  settings,
  /// `~/.config` on every system.
  config,
};

/// How an app's file lists its hooks. The first two have groups of handlers, as Claude Code has.
enum class HookStyle { grouped, grouped_in_milliseconds, cursor, antigravity, opencode };

struct App {
  /// Under WSL a desktop app runs on Windows, and a terminal one beside Memoor. A `gateway` one has no MCP.
  enum class Kind { desktop, terminal, web, gateway };

  std::string_view name;
  std::string_view title;
  Kind kind = Kind::desktop;

  /// Where its MCP servers are listed. With no `file`, it has a `link` or is on the web.
  Base base = Base::home;
  std::string_view file;
  const Syntax* syntax = &kJsonSyntax;
  std::string_view servers = "mcpServers";
  /// Whether an entry says `"type": "stdio"`.
  bool names_type = false;
  /// The member of an entry that holds its variables.
  std::string_view variables = "env";
  /// The file of its hooks, if they can add to a conversation, and their events with spaces between.
  std::string_view hooks;
  std::string_view hook_events;
  HookStyle hook_style = HookStyle::grouped;
  /// An environment variable that names another folder for both files, and the prefix of their paths that it replaces.
  const char* folder_variable = nullptr;
  std::string_view replaced_prefix;

  /// Either shows that it is installed. The folder is by default that of `file`.
  std::string_view program, own_folder;

  std::string (*link)(const Json& entry) = nullptr;
  /// The file of project rules that it reads, such as `AGENTS.md`. Empty if it does not work in a checkout.
  std::string_view rules_file;
  /// What the user does last.
  std::string_view last_step;
};

/// The name of Memoor's entry among an app's servers.
inline constexpr std::string_view kEntryName = "memoor";
inline constexpr std::string_view kTokenVariable = "MEMOOR_TOKEN";

std::span<const App> all_apps();
Result<const App*> find_app(std::string_view name);

/// Where `file`, one of the app's, is on this system.
Result<Path> local_path(const App& app, std::string_view file);

/// Adds Memoor's entry to the app's servers, or brings it up to date.
Result<> put_entry(AppFile& file, const App& app, const Json& entry);

Result<> remove_entry(AppFile& file, const App& app);

/// The token in Memoor's entry; empty if it has none.
Result<std::string> token_in(const AppFile& file, const App& app);

}  // namespace memoor::cli
