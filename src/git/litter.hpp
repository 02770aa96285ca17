#pragma once

// Removing what a killed or failed step leaves in a `.git` folder.

#include <map>
#include <string>

#include "platform/files.hpp"

namespace memoor::vault {

/// Removes the files in and under a folder whose names `is_litter` accepts.
void sweep(const Path& folder, bool (*is_litter)(const std::string&));

inline bool is_lock_name(const std::string& name) { return name.ends_with(".lock"); }

/// Removes the locks that an interrupted write or purge took while it held the index's. A `git fetch` runs without the
/// index's lock, so those on other references are left alone.
void remove_other_locks(const Path& git_folder);

/// Says which references a purge is about to move, and to which commits, so that its locks on them can be told from
/// another program's.
Result<> note_moves(const Path& git_folder, const std::map<std::string, std::string>& targets);

/// Ends that. libgit2 reports success even if it could not remove a lock, so after moves that were `made` this does.
void end_moves(const Path& git_folder, bool made);

}  // namespace memoor::vault
