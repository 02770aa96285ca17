#pragma once

#include <vector>

#include "platform/files.hpp"
#include "support/json.hpp"

namespace memoor::cli {

/// One `key = value` of a TOML file.
struct ConfigEntry {
  /// With dots if it is nested, and empty above the first table.
  std::string table;
  std::string key;
  /// A string, a number, a boolean or a list of them. A date or a time is an empty object, which no setting takes.
  Json value;
  size_t line = 0;
};

/// The entries in the order written; none if there is no such file. An error names the file and the line.
Result<std::vector<ConfigEntry>> read_config_file(const Path& path);

}  // namespace memoor::cli
