#pragma once

// Removing the locks and temporary files that a killed or failed step leaves in a `.git` folder.

#include <map>
#include <string>

#include "platform/files.hpp"

namespace memoor::git {

/// Removes the files in and under a folder whose names match.
void remove_files_if(const Path& folder, bool (*matches)(const std::string&));

inline bool is_lock_name(const std::string& name) { return name.ends_with(".lock"); }

/// Removes the locks that an interrupted write or purge took while it held the index's lock. Locks on other references
/// are left alone, since `git fetch` takes them without the index's lock.
void remove_stale_locks(const Path& git_folder);

/// Records which references a purge is about to move, and to which commits, so that its locks on them can be told from
/// another program's.
Result<> record_moves(const Path& git_folder, const std::map<std::string, std::string>& targets);

/// Deletes that record. If the moves were `made`, it also removes their locks, since libgit2 reports success even when
/// it could not remove one.
void end_moves(const Path& git_folder, bool made);

}  // namespace memoor::git
