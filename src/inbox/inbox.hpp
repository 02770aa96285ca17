#pragma once

#include <map>
#include <set>

#include "memory/write/hand_edit_committer.hpp"
#include "memory/write/writes.hpp"
#include "record/request_file.hpp"
#include "support/home.hpp"

namespace memoor {

/// Turns the files in `transactions/inbox/` into proposals, and moves each file out once its proposal is decided. A
/// proposal whose file is changed or removed is withdrawn. Any thread but the writer's may call it.
class Inbox {
 public:
  Inbox(Home home, VaultReader& reader, Writer& writer, const Writes& writes, const HandEditCommitter& hand_edits);

  /// Handles the new and the decided files, for a second or two at most. With an empty inbox it only lists the folder.
  void poll();
  /// Polls after the owner has decided on a transaction. If that was rejected earlier and is now approved, its file
  /// moves to the applied ones.
  void follow_decision(std::string_view transaction);
  /// Polls a few times a second, until it is stopped.
  void keep_polling(const std::stop_token& stop);

  /// Waits briefly for the end of a poll that begins after this call, unless the inbox is empty. It starts no poll.
  void await_next_poll() const;

  /// One for each file that could not be handled.
  std::vector<Problem> problems() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct FileState {
    git::Signature signature = 0;
    /// The id of the file's own transaction, and of the proposal that the file waits for. They differ if the file only
    /// repeats another proposal.
    std::string transaction, awaited;
    std::optional<Problem> problem;
    /// After a problem the file is tried again, less and less often.
    std::chrono::seconds delay{1};
    Clock::time_point retry;
  };

  Result<> process_all(const std::vector<std::string>& paths) REQUIRES(poll_mutex_);
  Result<bool> is_due(const FileState& file);
  std::optional<Problem> process(const std::string& path, FileState& file) REQUIRES(poll_mutex_);
  /// Submits the request if it is new, and moves the file out if it is decided. Gives the id of the proposal that the
  /// file still waits for, or an empty text.
  Result<std::string> advance(const std::string& path, const std::string& text, const RequestFile& request);
  Result<> refile_if_applied(const std::string& transaction);
  Result<> withdraw_orphans() REQUIRES(poll_mutex_);

  Home home_;
  VaultReader& reader_;
  Writer& writer_;
  const Writes& writes_;
  const HandEditCommitter& hand_edits_;

  /// Locked for the whole of a poll.
  TimedMutex poll_mutex_;
  std::map<std::string, FileState> files_ GUARDED_BY(poll_mutex_);
  /// The proposals whose files this device has seen. They are also kept in the home, to outlast a restart.
  std::set<std::string> proposed_ GUARDED_BY(poll_mutex_);

  mutable Mutex mutex_;
  mutable std::condition_variable poll_ended_;
  size_t polls_begun_ GUARDED_BY(mutex_) = 0;
  size_t polls_ended_ GUARDED_BY(mutex_) = 0;
  /// Whether any file or proposal was left after the last poll.
  bool has_open_requests_ GUARDED_BY(mutex_) = false;
  std::vector<Problem> problems_ GUARDED_BY(mutex_);
};

}  // namespace memoor
