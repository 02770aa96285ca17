#pragma once

// Matching the commits of an old history with those of the history that a purge made from it.

#include <set>

#include "git/repository.hpp"
#include "history/exclusion_rules.hpp"

namespace memoor::sync {

/// Maps an old commit to its counterpart: the same commit in the new history, unchanged or rewritten.
using CommitMap = std::map<git::Id, git::Id>;
Result<CommitMap> map_commits(const git::Repository& repository, const git::Id& old_tip, const git::Id& new_tip);

struct PurgedItems {
  /// The records that the old commits hold and their counterparts do not.
  std::set<std::string> records;
  /// The files that lost a version because it must stay out of Git. The records in them were not purged.
  std::set<std::string> files;

  bool empty() const { return records.empty() && files.empty(); }
};
/// If `check` is unset, only records are found.
Result<PurgedItems> find_purged(const git::Repository& repository, const CommitMap& mapping,
                                const ExclusionCheck& check);

/// A purge renames a page that was named after the purged text. The new name starts with this.
inline constexpr std::string_view kRenamedPagePrefix = "page-";

}  // namespace memoor::sync
