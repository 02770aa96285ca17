#pragma once

#include "restore/used_home.hpp"

namespace memoor {
class Service;
}

namespace memoor::restore {

struct RepeatedPurges {
  /// How many records were removed for good, and how many records and files were taken only out of Git.
  size_t removed = 0, out_of_git = 0;
  /// The files that stay on the disk as the backup has them, out of Git.
  std::set<std::string> kept_files;
};

/// Makes again, in the staged home, each purge that the used home has had since the backup. It goes by the used home's
/// purge log, and by the commits that a purge has rewritten there, so either may be lost. `scratch` is a new folder.
Result<RepeatedPurges> repeat_later_purges(Service& staged, const UsedHome& used, const Path& scratch);

}  // namespace memoor::restore
