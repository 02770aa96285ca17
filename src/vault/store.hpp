#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "git/index_lock.hpp"
#include "git/repository.hpp"
#include "git/work_tree.hpp"
#include "vault/rewrites.hpp"

namespace memoor::vault {

/// A Git repository and its files, changed together. For the writer's thread.
///
/// Commits are staged in memory and then published as a group. The move of the branch is the moment at which they are
/// saved. The files follow it, and reach the disk later, in `settle`; until then a marker lets `open` write them again.
class Store {
 public:
  /// Creates what is missing, takes the OS lock and finishes an interrupted write.
  static Result<Store> open(const Path& folder);
  /// The same again, without creating anything: for a folder that has been away, or after a repair.
  Result<> reopen();
  /// For any thread: whether the folder is still the one that was opened, and not moved, unmounted or replaced.
  bool is_attached() const;

  const Path& folder() const { return folder_; }
  const Path& scratch() const { return scratch_; }
  WorkTree work_tree() const { return {folder_, scratch_}; }
  const std::shared_ptr<git::Repository>& repository() const { return repository_; }

  /// For any thread: `head` of another handle on this repository, but never a commit that may yet be taken back.
  Result<git::Head> saved_head(const git::Repository& handle) const;

  /// Starts a group at the commit that is checked out, and forgets anything staged.
  Result<> begin();
  /// The newest commit, staged or not.
  const git::Id& tip() const { return tip_; }

  /// A file as it will be once the group is published.
  Result<std::optional<std::string>> read(const std::string& path);
  bool is_staged(const std::string& path) const { return staged_.contains(path); }
  /// Whether `read` gives what the tip has.
  Result<bool> is_committed(const std::string& path);

  /// Stages a commit on the branch.
  Result<git::Id> stage(std::span<const git::File> files, const std::string& author, const std::string& message);
  /// Stages a commit that only a new reference names. No file changes.
  Result<git::Id> stage_aside(const std::string& reference, const git::Id& parent, std::span<const git::File> files,
                              const std::string& author, const std::string& message);
  using PrivacyTest = std::function<Result<bool>(const std::string& path, const std::string& text)>;
  /// Stages a move of the branch and the files to a commit that exists or is staged, as the only change of a settled
  /// store's group. It refuses to replace a file that has edits by hand.
  /// A file whose edits are private keeps them, and gets the changes too.
  Result<> stage_move(const git::Id& commit, const PrivacyTest& is_private = {});
  void stage_removal(const std::string& reference) { references_[reference] = {}; }

  /// All of the group or none of it. Gives the files that changed. `revision_conflict` if another program got in first.
  Result<std::map<std::string, Signature>> publish(Rewrites& rewrites);

  /// Brings Git's index up to date, waits for the files to reach the disk, and lets other programs in.
  Result<> settle();
  bool is_settled() const { return !lock_.is_marked() && !lock_.is_held(); }
  bool is_locked_out() const { return lock_.is_stuck(); }

 private:
  struct Staged {
    std::optional<std::string> bytes;
    git::Id blob;
    /// Whether `bytes` also hold a save by hand that the commit lacks.
    bool has_save = false;
  };
  struct Unindexed {
    git::Id blob;
    Signature signature = 0;
  };

  Result<std::vector<git::File>> as_stored(std::span<const git::File> files) const;
  Result<> check_unchanged();
  Result<> take_in_save(const std::string& path);
  Result<> write_file_of(const std::string& path);
  Result<std::map<std::string, Signature>> move_branch_and_files();
  Result<> write_files(std::vector<std::string>& replaced);
  Result<std::map<std::string, Signature>> read_back();
  Result<> take_back(const std::string& path);
  Result<> write_index();
  Result<> clear_scratch() const;
  Result<> recover();

  Path folder_, scratch_;
  std::shared_ptr<git::Repository> repository_;
  Descriptor ownership_;
  IndexLock lock_;
  /// What other threads use.
  struct Shared {
    /// Held from the move of the branch until the files have followed it, or it has gone back.
    std::mutex moving;
    /// Of the file that `ownership_` locks.
    std::atomic<size_t> identity = 0;
  };
  std::unique_ptr<Shared> shared_ = std::make_unique<Shared>();

  git::Head head_;
  git::Id tip_;
  /// What was on the disk when this group first looked.
  std::map<std::string, std::optional<std::string>> seen_;
  std::map<std::string, Staged> staged_;
  std::map<std::string, git::Id> references_;

  std::map<std::string, Unindexed> unindexed_;
  std::set<std::string> unsynced_;
  std::chrono::steady_clock::time_point last_written_;
};

/// Every commit that Memoor makes has a line that starts with this.
inline constexpr std::string_view kTrailerPrefix = "Memoor-";

}  // namespace memoor::vault
