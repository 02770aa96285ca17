#pragma once

#include "vault/vault.hpp"

namespace memoor {

/// Chooses the files for the records of one draft. It remembers its choices, which are not on the disk yet.
class PathAllocator {
 public:
  explicit PathAllocator(vault::Vault& vault) : vault_(vault) {}

  /// The page that a request's `target` means, and the lowest privacy of a record on that page.
  struct Target {
    std::string path;
    Privacy privacy = Privacy::open;
  };
  Result<Target> target(vault::RepoId repo, const std::string& path);

  /// An unused path under `folder`. Unless the stem is unique it gets a random suffix, so that two devices seldom
  /// choose the same path.
  Result<std::string> new_path(vault::RepoId repo, const std::string& folder, const std::string& stem, bool is_unique);
  /// The path of a changed record. It moves if it is retired, restored or given another domain.
  Result<std::string> path_after(vault::RepoId repo, const vault::StoredRecord& existing, const Record& after);

 private:
  vault::Vault& vault_;
  std::map<std::pair<vault::RepoId, std::string>, Target> targets_;
  /// For each folder, the number of the part that takes new files, and how many files that part has.
  std::map<std::string, std::pair<int, size_t>> open_parts_;
  std::set<std::string> new_paths_;
};

}  // namespace memoor
