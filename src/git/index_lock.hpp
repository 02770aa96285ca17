#pragma once

#include <optional>

#include "git/repository.hpp"

namespace memoor::vault {

/// Git's `index.lock`, which keeps other Git programs out during a write, and the marker that a write is unsettled.
///
/// The lock is a second name for the marker, so it never exists without content that shows whose it is. The marker
/// names the last commit whose files are known to be on the disk.
class IndexLock {
 public:
  IndexLock() = default;
  explicit IndexLock(const Path& git_folder);

  /// What an earlier process left behind. If the lock is among it, this object now holds it.
  Result<std::optional<git::Id>> inherit();

  /// Waits a few seconds for another program's lock, and never removes it.
  Result<> take(const git::Id& settled_commit);
  Result<> release();
  Result<> remove_marker();
  /// A step that the disk failed may have stopped anywhere, as in a crash. The lock and the marker are then left for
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

}  // namespace memoor::vault
