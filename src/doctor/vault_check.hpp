#pragma once

#include <vector>

#include "platform/files.hpp"
#include "record/page.hpp"

namespace memoor {

struct CheckReport {
  size_t pages = 0;
  size_t records = 0;
  /// The files in the inbox.
  size_t requests = 0;
  /// By path and line.
  std::vector<Problem> problems;
};

/// Finds the faults in a vault's policy, pages and inbox, any secret, and private text that Git has or is about to get.
/// It reads only this folder, takes no lock and writes nothing.
Result<CheckReport> check_vault(const Path& top);

}  // namespace memoor
