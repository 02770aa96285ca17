#pragma once

// What a run of commits brings into a history.

#include "git/repository.hpp"

namespace memoor::git {

/// The commits that lead to `head` and not to `since`, each after its parents. A `since` that the repository lacks
/// leaves none out.
Result<std::vector<Id>> commits_between(const Repository& repository, const Id& since, const Id& head);

/// The versions of files that a commit has and none of its parents does. `before` is the first parent's.
Result<std::vector<Change>> versions_added(const Repository& repository, const Commit& commit);

/// Whether Memoor made the commit, on any device, and nobody has amended it.
Result<bool> is_by_memoor(const Repository& repository, const Id& commit);

}  // namespace memoor::git
