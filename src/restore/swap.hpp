#pragma once

// Replacing a home's state and vault. A journal in the home names the next step, so that the next command finishes an
// interrupted swap. The caller owns the home, and has no service open.

#include <vector>

#include "platform/files.hpp"
#include "support/home.hpp"

namespace memoor::restore {

/// Whether `state/` or a vault's folder holds anything that a swap would replace.
bool holds_data(const Path& folder);

/// Moves the staged home's state and vault into place, and its settings if it has any. Gives where the replaced data
/// now is: in an archive in the home or, if that could not be written, in folders.
Result<std::vector<Path>> swap_in(const Home& staged, const Home& home, const Path& vault);

bool has_unfinished_swap(const Home& home);

/// Finishes an interrupted swap, or takes it back if nothing had been replaced yet. Gives the same as `swap_in`.
Result<std::vector<Path>> finish_swap(const Home& home);

}  // namespace memoor::restore
