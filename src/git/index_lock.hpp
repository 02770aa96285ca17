#pragma once

// Git's index lock, and the work that needs it: changing the index, and removing the locks of an interrupted step.

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "git/repository.hpp"
#include "platform/files.hpp"

struct git_index;

namespace memoor::git {

/// Git's `index.lock`, which keeps other Git programs out during a write, and the marker file that shows that a write
/// has not been settled. The marker names the last commit whose files are known to be on the disk. The lock is a hard
/// link to the marker, so its content always shows that it is Memoor's.
class IndexLock {
 public:
  IndexLock() = default;
  explicit IndexLock(const Path& git_folder);

  /// Gives the commit in a marker or lock that an earlier process left behind. If that process left the lock, this
  /// object now holds it.
  Result<std::optional<Id>> inherit();

  /// Waits a few seconds for another program's lock, and never removes it.
  Result<> take(const Id& settled_commit);
  Result<> release();
  Result<> remove_marker();
  /// A step that failed on the disk may have stopped anywhere, as in a crash. The lock and the marker are then left for
  /// `inherit` to find.
  Result<> forget_if_failed(Result<> step);

  bool is_held() const { return held_; }
  bool is_marked() const { return marked_; }

  /// Whether another program has held the lock for longer than any ordinary command does.
  bool is_stuck() const;

 private:
  Path lock_, marker_;
  bool held_ = false;
  bool marked_ = false;
};

inline const Message kStuckLockAdvice =
    msg("git.delete_index_lock", "If no Git program is running in the vault, one has crashed: delete .git/index.lock.");

/// Removes the files in and under a folder whose names match.
void remove_files_if(const Path& folder, bool (*matches)(const std::string&));

inline bool is_lock_name(const std::string& name) { return name.ends_with(".lock"); }

/// Removes the locks that an interrupted write or purge took while it held the index's lock. Locks on other references
/// are left alone, since `git fetch` takes them without the index's lock.
void remove_stale_locks(const Path& git_folder);

/// Records which references a purge is about to move, and to which commits, so that its locks on them can be told from
/// another program's.
Result<> record_moves(const Path& git_folder, const std::map<std::string, std::string>& targets);

/// Deletes that record. If the moves were `made`, it also removes their locks, since libgit2 reports success even when
/// it could not remove one.
void end_moves(const Path& git_folder, bool made);

/// Replaces Git's index with an edited copy. The caller holds the index's lock.
Result<> edit_index(const Path& index, const std::function<Result<>(git_index*)>& edit);

struct IndexEntry {
  Id blob;
  /// Whether to store the file's present size and times too, which saves Git from reading the file again.
  bool fresh = false;
};
/// Sets these entries of an index file, and leaves its other entries alone. An empty blob removes an entry.
Result<> update_index(const Path& index, const Path& work_tree, const std::map<std::string, IndexEntry>& entries);

}  // namespace memoor::git
