#pragma once

// Memoor's hooks in an app's file.

#include "cli/connect/launch.hpp"

namespace memoor::cli {

/// Adds the hooks that run these words, or brings them up to date. They join the user's own.
Result<> put_hooks(AppFile& file, const App& app, const std::vector<std::string>& command);

/// Takes them out, with any list that is then empty.
Result<> remove_hooks(AppFile& file, const App& app);

/// The source of OpenCode's plugin, with `HOOK_COMMAND` for its command.
extern const std::string_view kOpenCodePlugin;

}  // namespace memoor::cli
