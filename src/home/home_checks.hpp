#pragma once

// Finding a home's vault, and checking that both can be opened.

#include "vault/vault.hpp"

namespace memoor {

/// Whether a resolved path is the folder or lies under it.
bool is_within(const Path& path, const Path& folder);

/// Makes both paths absolute and resolves their links. Refuses a vault that overlaps the home's private folders.
Result<vault::Vault::Paths> resolve_paths(const Path& vault, const Home& home);

/// Fails if the home has had a vault and the folder holds none. Only a new home gets a vault without being asked.
Result<> check_vault_is_there(const Path& vault, const Home& home);

/// Refuses the vault or `state/` if a newer Memoor wrote it. Writes nothing, and treats a missing folder as new.
Result<> check_formats(const Path& vault, const Home& home);

/// Gives `state/` the present format number. An older format needs no migration: missing parts are created on opening.
Result<> mark_format(const Home& home);

}  // namespace memoor
