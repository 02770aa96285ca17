#pragma once

#include <functional>
#include <map>
#include <stop_token>

#include "platform/files.hpp"

namespace memoor::backup {

/// A copy of a folder that is in use. The first update copies everything, and later ones only what has changed.
/// Files keep their times, which date the notes that were never committed. Links stay links.
class FolderCopy {
 public:
  /// Takes a path relative to the folder.
  using Skips = std::function<bool(const std::string& path)>;

  FolderCopy(Path from, Path to, Skips skips = {})
      : from_(std::move(from)), to_(std::move(to)), skips_(std::move(skips)) {}

  Result<> update(const std::stop_token& stop = {});

 private:
  /// What identifies each copied path's content. Empty for a file that must be copied again.
  using Signatures = std::map<std::string, std::string>;

  Result<> update_folder(const Path& folder, Signatures& found, const std::stop_token& stop) const;
  Result<> copy_entry(const Path& path, std::filesystem::file_type type) const;

  Path from_, to_;
  Skips skips_;
  Signatures copied_;
};

}  // namespace memoor::backup
