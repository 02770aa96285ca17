#pragma once

// What must hold before a history is rewritten, so that a purge refuses at its start and does not stop halfway.

#include "git/repository.hpp"

namespace memoor::git {

/// Refuses a repository in which a rewrite would lose the user's work or miss a part.
Result<> check_rewritable(const Repository& repository);

/// Refuses one with a stray reference or a missing object, which Git's clean-up would stop at. It reads every tree.
Result<> check_connected(const Path& folder);

/// Waits a few seconds for other Git programs to give up their locks, and never removes one. Not while a sync runs.
Result<> await_locks(const Repository& repository);

}  // namespace memoor::git
