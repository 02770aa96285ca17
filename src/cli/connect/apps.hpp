#pragma once

// The AI clients that `memoor connect` knows. Here they are apps, since a client is the holder of a token.

#include "cli/connect/app_file.hpp"

namespace memoor::cli {

/// The folder that the path of an app's file is relative to.
enum class Base {
  home,
  /// `%APPDATA%`, `~/Library/Application Support` or `~/.config`.
  settings,
};

struct App {
  /// Under WSL a desktop app runs on Windows, and a terminal one beside Memoor.
  enum class Kind { desktop, terminal, web };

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
  /// The JSON file of its start hooks, if they can add to a conversation.
  std::string_view hooks;
  /// An environment variable that names another folder for both files, and the prefix of their paths that it replaces.
  const char* folder_variable = nullptr;
  std::string_view replaced_prefix;

  std::string (*link)(const Json& entry) = nullptr;
  /// The file of project rules that it reads, such as `AGENTS.md`. Empty if it does not work in a checkout.
  std::string_view rules_file;
  /// What the user does last.
  std::string_view last_step;
};

/// The name of Memoor's entry among an app's servers.
inline constexpr std::string_view kEntryName = "memoor";
inline constexpr std::string_view kTokenVariable = "MEMOOR_TOKEN";

Result<const App*> find_app(std::string_view name);

/// Where `file`, one of the app's, is on this system.
Result<Path> local_path(const App& app, std::string_view file);

/// Adds Memoor's entry to the app's servers, or brings it up to date.
Result<> put_entry(AppFile& file, const App& app, const Json& entry);

/// The token in Memoor's entry; empty if it has none.
Result<std::string> token_in(const AppFile& file, const App& app);

/// Adds a start hook. One whose command holds `mark` is ours, and is brought up to date.
Result<> put_hook(AppFile& file, const std::string& command, std::string_view mark);

}  // namespace memoor::cli
