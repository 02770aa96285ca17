#pragma once

// Looking a home over from outside, whether or not a server owns it. Nothing here changes it.

#include "platform/files.hpp"

namespace memoor {

// Each gives a sentence on what it found to be well, or an error whose hint is the fix.

/// That the folder, or the place where it would be made, can be written to and has room.
Result<std::string> check_room(const Path& folder);

/// That other users cannot read what the home keeps beside the vault.
Result<std::string> check_privacy(const Path& home);

/// That the databases in `state/` are whole.
Result<std::string> check_state(const Path& state);

/// That the vault's repository would take a write.
Result<std::string> check_repository(const Path& vault);

/// That neither repository has lost an object.
Result<std::string> check_history(const Path& vault, const Path& state);

/// That the vault's files have no faults.
Result<std::string> check_files(const Path& vault);

/// That the `git` program runs.
Result<std::string> check_git_program();

}  // namespace memoor
