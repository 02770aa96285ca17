#pragma once

#include "platform/files.hpp"
#include "support/home.hpp"

namespace memoor::backup {

/// The private folder in which a backup or a restore keeps its working copy. A home has one, which one process holds at
/// a time. It is deleted with this object.
class ScratchFolder {
 public:
  static Result<ScratchFolder> take(const Home& home);
  static Path path_in(const Home& home) { return home.run_folder() / "copy"; }
  /// Deletes what a killed process has left, since a purge would not reach it.
  static Result<> sweep(const Home& home);

  ScratchFolder(ScratchFolder&&) = default;
  ~ScratchFolder();

  const Path& path() const { return path_; }

 private:
  ScratchFolder(Path path, Descriptor lock) : path_(std::move(path)), lock_(std::move(lock)) {}

  Path path_;
  Descriptor lock_;
};

/// Deletes a folder and all in it, if it is there.
Result<> remove_folder(const Path& folder);

/// Whether anything has this name, even a link that leads nowhere.
inline bool is_present(const Path& path) { return file_status(path, Symlinks::no_follow).has_value(); }

}  // namespace memoor::backup
