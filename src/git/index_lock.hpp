#pragma once

#include <optional>

#include "git/repository.hpp"

namespace memoor::git {

/// Git's `index.lock`, which keeps other Git programs out during a write, and the marker file that shows that a write
/// has not been settled. The marker names the last commit whose files are known to be on the disk. The lock is a hard
/// link to the marker, so its content always shows that it is Memoor's.
///
/// The lock is a second name for the marker, so it never exists without content that shows whose it is. The marker
/// names the last commit whose files are known to be on the disk.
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

inline constexpr std::string_view kStuckLockAdvice =
    "If no Git program is running in the vault, one has crashed: delete .git/index.lock.";

}  // namespace memoor::git
