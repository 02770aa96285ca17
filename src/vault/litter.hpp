#pragma once

// Removing what a killed or failed step leaves in a `.git` folder.

#include <string>

#include "support/files.hpp"

namespace memoor::vault {

/// Removes the files in and under a folder whose names `is_litter` accepts.
void sweep(const Path& folder, bool (*is_litter)(const std::string&));

/// Those that a write or a purge takes while it holds the index's.
void remove_other_locks(const Path& git_folder);

}  // namespace memoor::vault
