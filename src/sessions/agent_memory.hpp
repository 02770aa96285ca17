#pragma once

#include "memory/context/context_packer.hpp"
#include "sessions/turn_keeper.hpp"

namespace memoor::sessions {

/// What a hook reports, in no agent's own terms.
struct AgentEvent {
  enum class Kind {
    /// A session starts, or is resumed with its history.
    start,
    /// Its history has been cleared, or replaced by a summary, and the agent takes notes now.
    cleared,
    compacted,
    /// Its history is about to be replaced. The next prompt gets its notes afresh.
    compacting,
    prompt,
    reply,
  };

  Kind kind = Kind::start;
  SessionName session;
  /// The prompt or the reply.
  std::string text;
  /// False for a prompt that a program sent. That gets notes, but gives no command and is not kept.
  bool is_typed = true;
  /// For an agent that reports no compaction: changes when its history has been replaced.
  std::string history_mark;
  /// Whether the agent drops a turn's notes after that turn, so that each needs them all.
  bool drops_notes = false;
  /// Whether the notes of a start must wait for the next prompt.
  bool delays_start = false;
  /// Whether the hook still waits. If it has given up, the notes do not count as given.
  std::function<bool()> is_awaited = [] { return true; };
};

struct AgentAnswer {
  /// For the model, and for the user. Either may be empty.
  std::string notes, notice;
};

/// Gives a coding agent its notes as it works, and keeps what it did. Any thread may call it.
class AgentMemory {
 public:
  struct Parts {
    VaultReader& reader;
    const ChatMemory& chats;
    const ContextPacker& packer;
    ReplayStore& replays;
    std::optional<std::chrono::seconds> replay_retention;
    TurnStore& store;
    const TurnKeeper& keeper;
    access::ReadLog& read_log;
    /// Called before a session starts.
    std::function<void()> prepare;
  };

  explicit AgentMemory(Parts parts) : parts_(std::move(parts)) {}

  /// The caller's `workplace` says which project the session is in.
  Result<AgentAnswer> handle(const access::Client& caller, const AgentEvent& event);

  /// Whether any hook has called.
  bool is_in_use() const { return is_in_use_; }

 private:
  /// What is known of a running session only in memory.
  struct LiveSession {
    Mutex mutex;
    std::vector<ChatTurn> turns GUARDED_BY(mutex);
    /// Whether the next reply answers a prompt that was kept.
    bool expects_reply GUARDED_BY(mutex) = true;
    std::optional<AgentEvent::Kind> delayed_start GUARDED_BY(mutex);
    std::string last_event GUARDED_BY(mutex);
    std::chrono::steady_clock::time_point last_time GUARDED_BY(mutex);
  };
  class Handler;

  std::shared_ptr<LiveSession> live_session(const std::string& key);
  Result<AgentAnswer> answer(const access::Client& client, const AgentEvent& event, LiveSession& live) const
      REQUIRES(live.mutex);

  const Parts parts_;
  std::atomic<bool> is_in_use_ = false;
  Mutex mutex_;
  /// The most recently used is last.
  std::vector<std::pair<std::string, std::shared_ptr<LiveSession>>> live_ GUARDED_BY(mutex_);
};

}  // namespace memoor::sessions
