#pragma once

#include <map>
#include <mutex>
#include <set>

#include "memory/write/hand_edit_committer.hpp"
#include "memory/write/writes.hpp"
#include "record/request_file.hpp"
#include "support/home.hpp"

namespace memoor {

/// Turns the files in `transactions/inbox/` into proposals, and files them away once those are decided. A proposal
/// whose file is changed or removed is withdrawn. It looks at the folder
/// from a thread of its own. Any thread but the writer's may call it.
class Inbox {
 public:
  Inbox(Home home, VaultReader& reader, Writer& writer, const Writes& writes, const HandEditCommitter& hand_edits);

  /// Deals with what is new or decided, for a second or two at most. With an empty inbox it only lists the folder.
  void look();

  /// Waits briefly until a look that begins after this call has ended, unless the inbox is empty. It starts nothing.
  void await_next_look() const;

  /// One for each file that could not be dealt with.
  std::vector<Problem> problems() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Item {
    git::Signature signature = 0;
    /// The one that the file stands for, and the proposal that it waits for. They differ if it only repeats that.
    std::string transaction, awaited;
    std::optional<Problem> problem;
    /// After a problem the file is tried again, less and less often.
    std::chrono::seconds delay{1};
    Clock::time_point retry;
  };

  Result<> go_through(const std::vector<std::string>& paths) REQUIRES(looking_);
  Result<bool> is_due(const Item& item);
  std::optional<Problem> take(const std::string& path, Item& item) REQUIRES(looking_);
  /// Submits the request if it is new, and files it away if it is decided. Gives the proposal that it still waits for.
  Result<std::string> advance(const std::string& path, const std::string& text, const RequestFile& request);
  Result<> withdraw_orphans() REQUIRES(looking_);

  Home home_;
  VaultReader& reader_;
  Writer& writer_;
  const Writes& writes_;
  const HandEditCommitter& hand_edits_;

  /// Held for the whole of a look.
  Mutex looking_;
  std::map<std::string, Item> items_ GUARDED_BY(looking_);
  /// The proposals whose files this device has seen. They are also kept in the home, to outlast a restart.
  std::set<std::string> proposed_ GUARDED_BY(looking_);

  mutable Mutex mutex_;
  mutable std::condition_variable look_ended_;
  size_t looks_begun_ GUARDED_BY(mutex_) = 0;
  size_t looks_ended_ GUARDED_BY(mutex_) = 0;
  /// Whether the last look left any file or proposal to follow.
  bool is_following_ GUARDED_BY(mutex_) = false;
  std::vector<Problem> problems_ GUARDED_BY(mutex_);
  std::jthread thread_;
};

}  // namespace memoor
