#pragma once

#include <atomic>
#include <set>

#include "support/mutex.hpp"
#include "vault/recent_writes.hpp"
#include "vault/staged_files.hpp"

namespace memoor::vault {

/// A Git repository and its work tree, which are changed together. For the writer's thread.
///
/// Commits are staged in memory and then published as a group. They are saved at the moment when the branch moves.
/// The files are written next, but are synced only later, in `settle`. Until then a marker file tells `open` to write
/// them again.
class Store {
 public:
  using Signatures = std::map<std::string, git::Signature>;

  /// Creates what is missing, takes the OS lock and finishes an interrupted write.
  static Result<Store> open(const Path& folder, Disk& disk = Disk::real());
  /// The same without creating anything: for a folder that has been away, or after a repair.
  Result<> reopen();
  /// For any thread: whether the folder is still the one that was opened, and not moved, unmounted or replaced.
  bool is_attached() const;

  const Path& folder() const { return folder_; }
  const Path& scratch() const { return scratch_; }
  git::WorkTree work_tree() const { return {folder_, scratch_}; }
  const std::shared_ptr<git::Repository>& repository() const { return repository_; }

  /// For any thread: reads the head through that thread's own handle. It waits out a write that may still be reverted.
  Result<git::Head> saved_head(const git::Repository& handle) const;

  /// Starts a group at the commit that is checked out, and drops anything staged.
  Result<> begin();
  /// The newest commit, staged or not.
  const git::Id& tip() const { return tip_; }

  /// A file as it will be once the group is published.
  Result<git::Bytes> read(const std::string& path) { return files_.read(path); }
  bool is_staged(const std::string& path) const { return files_.all().contains(path); }
  /// Whether `read` gives the same text as the tip has.
  Result<bool> is_committed(const std::string& path);

  /// Stages a commit on the branch.
  Result<git::Id> stage(std::span<const git::File> files, const std::string& author, const std::string& message);
  /// Stages a commit on a new reference. The branch and the work tree do not change.
  Result<git::Id> stage_on_reference(const std::string& reference, const git::Id& parent,
                                     std::span<const git::File> files, const std::string& author,
                                     const std::string& message);
  /// Stages a move of the branch and the files to a commit that exists or is staged. The store must be settled, and
  /// this must be the group's only change. It refuses to replace a file that has edits by hand, unless the edits are
  /// private: then the commit's changes are merged into the file.
  Result<> stage_checkout(const git::Id& commit, const PrivacyTest& is_private = {});
  /// Stages a new reference to a commit that exists.
  Result<> stage_reference(const std::string& reference, const git::Id& commit);
  void stage_removal(const std::string& reference) { references_[reference] = {}; }

  /// Saves all of the group or none of it, and gives the files that changed. The error is `revision_conflict` if
  /// another program changed the branch or one of the files first.
  Result<Signatures> publish(RecentWrites& recent_writes);

  /// Updates Git's index, releases its lock, and waits for the written files to reach the disk.
  Result<> settle();
  bool is_settled() const { return !lock_.is_marked() && !lock_.is_held(); }
  bool is_locked_out() const { return lock_.is_stuck(); }

 private:
  Path index_file() const { return repository_->own_folder() / "index"; }
  Result<std::vector<git::File>> as_stored(std::span<const git::File> files) const;
  Result<> check_unchanged();
  Result<Signatures> move_branch_and_files();
  Result<> write_files(std::vector<std::string>& replaced);
  Result<> write_index();
  Result<> clear_scratch() const;
  Result<> recover();

  Disk* disk_ = nullptr;
  Path folder_, scratch_;
  std::shared_ptr<git::Repository> repository_;
  Descriptor ownership_;
  git::IndexLock lock_;
  /// The members that other threads use. They are behind a pointer so that a store can be moved.
  struct Shared {
    /// Guards the branch: it is held from the branch's move until the files are written or the move is reverted.
    Mutex moving;
    /// The identity of the file that `ownership_` locks.
    std::atomic<size_t> identity = 0;
  };
  std::unique_ptr<Shared> shared_ = std::make_unique<Shared>();

  // The present group.
  git::Head head_;
  git::Id tip_;
  StagedFiles files_;
  /// References to create, or to remove if the id is empty.
  std::map<std::string, git::Id> references_;

  // The work that is left for `settle`.
  struct Unindexed {
    git::Id blob;
    git::Signature signature = 0;
  };
  std::map<std::string, Unindexed> unindexed_;
  std::set<std::string> unsynced_;
  std::chrono::steady_clock::time_point last_written_;
};

}  // namespace memoor::vault
