#pragma once

// The setting `vault` in a config.toml, which may be missing.

#include "platform/files.hpp"
#include "support/home.hpp"

namespace memoor::cli {

/// The vault that the file would name in this home, or else the home's own.
Result<Path> vault_in_config(const Path& file, const Home& home);

/// The file's text with `vault` set, and every other byte as it was.
Result<std::string> config_with_vault(const Path& file, const Path& vault);

}  // namespace memoor::cli
