#pragma once

// Questions about what the user has done with Git.

#include "git/repository.hpp"

namespace memoor::git {

/// The blob that the index has for each of these paths: empty if it has none, or only the sides of a conflict.
Result<std::map<std::string, Id>> indexed_blobs(const Repository& repository, std::span<const std::string> paths);

/// The commit whose id starts with these digits. Empty if there is none, or more than one.
Id find_commit(const Repository& repository, const std::string& digits);

}  // namespace memoor::git
