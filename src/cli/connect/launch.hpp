#pragma once

// How an app starts this program on this vault, from this system or from Windows.

#include "cli/commands.hpp"
#include "cli/connect/apps.hpp"

namespace memoor::cli {

/// The full path of the program that was run by this name. Links are kept, since an installer points the same link at
/// each new version.
std::string program_path(const std::string& program);

class Launch {
 public:
  static Result<Launch> plan(const Context& context, const App& app);

  /// Whether the app runs on Windows, and Memoor under WSL.
  bool crosses_wsl() const { return !distribution_.empty(); }
  bool takes_hooks() const { return !app_->hooks.empty() && !crosses_wsl(); }

  /// The app's entry for `memoor mcp`.
  Json entry(std::string_view token) const;

  /// `memoor` with these words, as a line for a shell.
  std::string command_line(const std::vector<std::string>& words) const;

  /// The words that run a hook: `memoor-hook`, which starts quickly, if it is beside the program.
  std::vector<std::string> hook_command(const std::vector<std::string>& words) const;

  /// Whether the app reaches the vault through a server's URL.
  bool is_remote() const { return vault_.front() == "--url"; }

  /// The file of the app's servers, as this process can open it.
  Result<Path> servers_file() const;

 private:
  std::vector<std::string> command(const std::vector<std::string>& words) const;

  const App* app_ = nullptr;
  std::string program_, distribution_;
  /// The options that choose the vault. An app has neither the shell's variables nor its folder.
  std::vector<std::string> vault_;
};

}  // namespace memoor::cli
