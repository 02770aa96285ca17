#pragma once

// Recognising the commits of a history in what a purge has made of it.

#include <set>

#include "git/repository.hpp"
#include "memory/keep_out.hpp"

namespace memoor::sync {

/// For each commit of an old history that a new one has, as it was or rewritten, its id there.
using Twins = std::map<git::Id, git::Id>;
Result<Twins> find_twins(const git::Repository& repository, const git::Id& old_tip, const git::Id& new_tip);

struct Dropped {
  /// The records that the old commits hold and their twins do not.
  std::set<std::string> records;
  /// The files of which the twins lack a version that must stay out of Git. Their records were not what was purged.
  std::set<std::string> files;

  bool empty() const { return records.empty() && files.empty(); }
};
/// Without a judge, it finds only records.
Result<Dropped> dropped_between(const git::Repository& repository, const Twins& twins, const Judge& judge);

/// The name that a purge gives to a page that was named after what it removed starts with this.
inline constexpr std::string_view kRenamedPage = "page-";

}  // namespace memoor::sync
