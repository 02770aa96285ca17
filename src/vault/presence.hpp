#pragma once

// Telling a vault from the place where one used to be.

#include "vault/view.hpp"

namespace memoor::vault {

/// Whether Memoor has laid this folder out, here or on another device. An empty mount point is no vault.
bool holds_vault(const Path& folder);

/// For a repository that goes away under a running server. It names no folder, since anyone may be told.
std::unexpected<Error> gone_missing(Side side);

}  // namespace memoor::vault
