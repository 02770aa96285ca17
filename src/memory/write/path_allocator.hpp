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

  /// The folder for a record that gets a file of its own.
  Result<std::string> folder_for(vault::RepoId repo, const Record& record);
  /// An unused path under `folder`. Unless the stem is unique it gets a random suffix, so that two devices seldom
  /// choose the same path.
  Result<std::string> new_path(vault::RepoId repo, const std::string& folder, const std::string& stem, bool is_unique);
  /// The path of a changed record. It moves if it is retired, restored, or given another domain or project. A name
  /// that was made from its text follows the text.
  Result<std::string> path_after(vault::RepoId repo, const vault::StoredRecord& existing, const Record& after);

 private:
  /// Takes the path, if it is free.
  Result<bool> claim(vault::RepoId repo, const std::string& path);
  bool can_hold_records(vault::RepoId repo, const std::string& path);
  Result<bool> is_alone(const vault::StoredRecord& stored);
  /// Whether a link or a rule of the policy names the page.
  Result<bool> is_name_in_use(const std::string& path);
  /// The record's path, with the file renamed if its name holds words that `after` no longer has.
  Result<std::string> current_name(vault::RepoId repo, const vault::StoredRecord& existing, const Record& after);

  vault::Vault& vault_;
  std::map<std::pair<vault::RepoId, std::string>, Target> targets_;
  /// For each project's folder, its spelling on the disk, or the domain's folder if it cannot be used.
  std::map<std::pair<vault::RepoId, std::string>, std::string> project_folders_;
  /// For each folder, the number of the part that takes new files, and how many files that part has.
  std::map<std::string, std::pair<int, size_t>> open_parts_;
  std::set<std::string> new_paths_;
};

}  // namespace memoor
