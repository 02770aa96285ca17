#pragma once

// Connecting and disconnecting one app that runs `memoor mcp`.

#include "cli/connect/launch.hpp"

namespace memoor::cli {

/// Gives the client of this name with its `token`, and `token_is`: `new`, `kept` or `replaced`.
///
/// `known` is the token in the app's file, which is kept if it is that client's. Only a token's hash is stored, so any
/// other run must replace it; that takes `--rotate` once the client is in use. Rights change only if options name them.
Result<Json> grant_for(const Context& context, const std::string& name, const std::string& known);

/// What `grant_for` did, as sentences.
std::string describe_grant(const Json& client);

class AppSetup {
 public:
  struct Wanted {
    /// Whether to change the app's files, or only to give their text.
    bool writes = false;
    bool hooks = false;
  };

  /// It reads `--name` and `--file`, if the command has them.
  AppSetup(const Context& context, const App& app, const Launch& launch, Wanted wanted)
      : context_(context), app_(app), launch_(launch), wanted_(wanted) {}

  /// Gives `{client, file, hook_file}`, with `done`, or else with `configuration`, `hook` and `link`.
  Result<Json> connect();
  /// Revokes the client, and takes Memoor out of the app's files. Gives a sentence for each step.
  Result<std::vector<std::string>> disconnect();

  /// The token in the app's file, or empty. Call it after `connect`.
  std::string known_token() const;

 private:
  enum class Saving { no, yes };

  bool shares_file() const { return !wanted_.hooks || app_.hooks == app_.file; }
  Result<> find_files();
  Result<std::vector<AppFile>> open_files() const;
  Result<> edit(AppFile& servers, AppFile& hooks, std::string_view token) const;
  Result<std::vector<std::string>> edit_files(std::string_view token, Saving saving) const;

  const Context& context_;
  const App& app_;
  const Launch& launch_;
  Wanted wanted_;
  std::string name_ = context_.arguments.find("--name").value_or(std::string(app_.name));
  Path servers_, hook_file_;
};

}  // namespace memoor::cli
