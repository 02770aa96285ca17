#pragma once

// The checks of `memoor doctor`. They change nothing, and work whether or not a server owns the home.

#include "platform/files.hpp"
#include "support/home.hpp"

namespace memoor {

// Each gives a sentence if the check passes, and otherwise an error whose hint is the fix.

/// Checks that the folder, or the place where it would be made, can be written to and has room.
Result<std::string> check_room(const Path& folder);

/// Checks that other users cannot read what the home keeps beside the vault.
Result<std::string> check_privacy(const Home& home);

/// Checks that one database is not damaged.
Result<> check_database(const Path& file);

/// Checks that the databases in `state/` are not damaged.
Result<std::string> check_state(const Home& home);

/// Checks that the vault's repository would accept a write.
Result<std::string> check_repository(const Path& vault);

/// Checks that neither repository has lost an object.
Result<std::string> check_history(const Path& vault, const Home& home);

/// Checks that the vault's files have no faults.
Result<std::string> check_files(const Path& vault);

/// Checks that the `git` program runs.
Result<std::string> check_git_program();

}  // namespace memoor
