#pragma once

// Repairing a repository that has lost objects. No file of the work tree is changed.

#include "git/repository.hpp"

namespace memoor::git {

/// The references that keep commits which still exist, but whose place in the history is unknown.
inline constexpr std::string_view kSalvagedPrefix = "refs/memoor/salvaged/";

struct RepairReport {
  /// Objects that were put back exactly, and those of which no copy was found.
  size_t restored = 0, lost = 0;
  /// Commits that got a new id, since they or their ancestors named a lost object.
  size_t rewritten = 0;
  /// References that had nothing left to name, and those that were added under `kSalvagedPrefix`.
  std::vector<std::string> removed, added;
};

/// Restores each lost object that the files, Git's index or `remote_copy` (which may be null) still have. A lost
/// version of a file is replaced by the version before it, and a lost commit is skipped, so their changes show up as
/// edits by hand. The caller holds the index's lock. After a crash, running it again finishes the repair.
Result<RepairReport> repair(const Path& folder, const Repository* remote_copy);

}  // namespace memoor::git
