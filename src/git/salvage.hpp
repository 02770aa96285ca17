#pragma once

// Making a repository that has lost objects whole again. No file of the work tree is changed.

#include "git/repository.hpp"

namespace memoor::git {

/// Where commits are kept that still exist, but whose place in the history cannot be told.
inline constexpr std::string_view kSalvagedPrefix = "refs/memoor/salvaged/";

struct Salvage {
  /// Objects that were put back exactly, and those of which no copy was found.
  size_t restored = 0, lost = 0;
  /// Commits that got a new id, since they or their ancestors named a lost object.
  size_t rewritten = 0;
  /// References that had nothing left to name, and those that were added under `kSalvagedPrefix`.
  std::vector<std::string> removed, added;
};

/// Puts back each lost object that the files, Git's index or `spare`, another repository, still have. A version of a
/// file that is gone for good is replaced by the one before it, and a commit that is gone is skipped, so what they
/// held is left as an edit by hand. The caller holds the index's lock. After a crash, running it again finishes it.
Result<Salvage> salvage(const Path& folder, const Repository* spare);

}  // namespace memoor::git
