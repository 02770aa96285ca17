#pragma once

// Where a home keeps its data, and whether that is still there.

#include "server/service.hpp"
#include "vault/vault.hpp"

namespace memoor {

/// Whether a resolved path is the folder or lies under it.
bool is_within(const Path& path, const Path& folder);

/// Refuses a vault that overlaps the home's private folders.
Result<vault::Vault::Paths> find_places(const ServiceOptions& options);

/// Only a home that has never had a vault may be given one unasked. In any other, a folder that holds none is an error.
Result<> check_vault_is_there(const Path& vault, const Path& state);

}  // namespace memoor
