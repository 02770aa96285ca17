#pragma once

#include <functional>

#include "vault/disk.hpp"

namespace memoor::vault {

/// Whether a file with this text must stay out of Git.
using PrivacyTest = std::function<Result<bool>(const std::string& path, const std::string& text)>;

/// The files that one group of commits changes. It writes them to the work tree, where the user may be saving the same
/// files at the same moment, and never loses such a save.
class StagedFiles {
 public:
  struct File {
    git::Bytes bytes;
    git::Id blob;
    /// Whether `bytes` also hold a save by hand that the commit lacks.
    bool has_save = false;
  };

  StagedFiles() = default;
  StagedFiles(git::WorkTree tree, Disk& disk) : tree_(std::move(tree)), disk_(&disk) {}

  const std::map<std::string, File>& all() const { return staged_; }
  /// The staged bytes of a file, or else the bytes that it had when the group first read it.
  Result<git::Bytes> read(const std::string& path);
  /// The file must have been `read` before.
  void stage(const std::string& path, File file) { staged_[path] = std::move(file); }
  /// Stages one file of a checkout. See `Store::stage_checkout`.
  Result<> stage_change(const git::Repository& repository, const git::Change& change, const PrivacyTest& is_private);

  /// Merges in the saves that were made since the files were read. `revision_conflict` if one cannot be merged.
  Result<> merge_saves();
  bool needs_writing(const std::string& path) { return staged_[path].bytes != seen_[path]; }
  Result<> write(const std::string& path);
  /// The file's signature if the file holds exactly what was committed, and otherwise 0.
  git::Signature signature_if_committed(const std::string& path);
  /// Gives `signature_if_committed` for each file, or `revision_conflict` if an editor that had read a file's old text
  /// has already saved over the new text.
  Result<std::map<std::string, git::Signature>> read_back();
  /// Takes the group's change out of a written file, and keeps whatever the user has saved since.
  Result<> revert(const std::string& path);

 private:
  Result<> merge_save(const std::string& path);

  git::WorkTree tree_;
  Disk* disk_ = nullptr;
  /// What each file is expected to hold before it is written.
  std::map<std::string, git::Bytes> seen_;
  std::map<std::string, File> staged_;
};

}  // namespace memoor::vault
