#pragma once

#include "history/purge_runner.hpp"
#include "sync/branch.hpp"
#include "sync/commit_map.hpp"
#include "sync/remote.hpp"

namespace memoor::sync {

/// Compares the purge marks of the branch and of a tip of the remote, and brings the two histories together again after
/// a purge on either side.
class PurgeReconciler {
 public:
  PurgeReconciler(VaultReader& reader, Writer& writer, const PurgeRunner& purger, const Home& home, Branch& branch)
      : reader_(reader), writer_(writer), purger_(purger), home_(home), branch_(branch) {}

  /// Call this once, before all else. `theirs` may be empty.
  Result<> compare(const git::Id& theirs);

  /// Whether the branch, and whether the remote, has a commit that a purge replaced.
  bool local_has_replaced() const { return local_has_replaced_; }
  bool remote_has_replaced() const { return remote_has_replaced_; }
  /// Whether the remote knows of a purge that the branch does not.
  bool remote_has_new_purge() const { return remote_has_new_purge_; }

  /// Repeats the remote's purges here, and rebases this device's own work onto the remote's history. The private store
  /// and private files on the disk stay. Gives notes on what the owner must still do.
  Result<std::vector<Message>> accept(Remote& remote);
  /// Merges the work that was added to the remote's old history, without the purged text.
  Result<> salvage();
  /// Erases the fetched commits of the old history.
  Result<> discard(Remote& remote);

 private:
  Result<bool> contains_replaced(const git::Id& tip) const;
  Result<std::string> their_policy() const;
  /// Unset unless one side has purged files.
  Result<ExclusionCheck> file_check() const;
  Result<PurgedItems> purged_from(const git::Id& old_tip, const CommitMap& mapping) const;
  Result<> close_kept_records(const git::Id& ours, const CommitMap& mapping);
  Result<> update_cleaned_files(const std::map<std::string, git::Id>& old_blobs);

  VaultReader& reader_;
  Writer& writer_;
  const PurgeRunner& purger_;
  const Home& home_;
  Branch& branch_;
  git::Id theirs_;
  /// The commits that the marks name.
  std::set<git::Id> replaced_;
  bool local_has_replaced_ = false, remote_has_replaced_ = false, remote_has_new_purge_ = false;
  /// Whether a purge of files, or a purge with `--history`, is known to only one of the two sides.
  bool has_file_purge_ = false, has_history_purge_ = false;
};

}  // namespace memoor::sync
