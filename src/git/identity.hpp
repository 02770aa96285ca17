#pragma once

// What tells one of the user's repositories from another. Nothing here changes a repository or runs a program.

#include "git/repository.hpp"

namespace memoor::git {

// Each takes the folder that `find_repository` gives.

/// The address of `origin`, or else of the first remote. Empty if there is none.
std::string remote_address(const Path& repository);

/// The oldest first parent of `main`, `master` or else `HEAD`. Empty if there is none within `max_commits`, or if the
/// repository cannot be opened.
Id first_commit(const Path& repository, size_t max_commits);

}  // namespace memoor::git
