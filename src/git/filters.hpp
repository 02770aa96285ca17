#pragma once

// Files with a Git filter, such as LFS or git-crypt. libgit2 runs no such filter, so the `git` program does.

#include <stop_token>

#include "git/repository.hpp"

namespace memoor::git {

/// The blob that Git would store for a file with these bytes, after its filter or the conversion of its line ends.
Result<Id> stored_id(const Repository& repository, const std::string& path, std::string_view bytes);

/// The files of Git's index that have a filter and yet hold their blob's own bytes, as after a checkout by Memoor. Each
/// comes with that blob.
Result<std::map<std::string, Id>> unfiltered_files(const Repository& repository, const std::stop_token& stop);

/// Has Git give the bytes that a checkout would write for a blob. A filter that is not set up changes nothing.
std::vector<std::string> smudge_arguments(const std::string& path, const Id& blob);

/// The SHA-256 of the file that a Git LFS pointer stands for. Empty for any other bytes.
std::string lfs_object_of(std::string_view bytes);

/// The LFS objects on this device that the commits of `since..head` add.
Result<std::vector<std::string>> added_lfs_objects(const Repository& repository, const Id& since, const Id& head);

/// Deletes the LFS objects of the pointers that no commit holds any more. Call it before those pointers are pruned.
Result<> erase_unreachable_lfs_objects(const Repository& repository);

}  // namespace memoor::git
