#pragma once

#include "access/registry.hpp"
#include "memory/context/chat_memory.hpp"
#include "sessions/turn_store.hpp"

namespace memoor::sessions {

/// Names one session of one agent.
struct SessionName {
  /// Such as `claude-code`.
  std::string agent;
  /// The agent's own id for it.
  std::string id;
  /// Where it works. May be empty.
  std::string folder;

  std::string key() const { return agent + " " + id; }
};

/// A turn as a transcript has it.
struct RecordedTurn {
  Instant time;
  std::string prompt, reply;
};

/// What became of a prompt.
struct KeptPrompt {
  bool is_kept = false;
  /// Whether it asked for privacy, so that the rest of the session is closed to other clients.
  bool closes_session = false;
  /// The statements in it that were proposed as memories.
  std::vector<std::string> proposed;
};

/// What became of a transcript's turns.
struct KeptTurns {
  size_t added = 0, present = 0, expired = 0, turned_off = 0;
  /// How many of the added ones are closed to clients for a health or money detail, and how many proposals they gave.
  size_t personal = 0, proposals = 0;
};

/// Decides what is kept of a session, from its hooks or its transcript, and what in it is proposed as a memory. The
/// caller's `workplace` says which project it is in. Any thread may call it.
class TurnKeeper {
 public:
  TurnKeeper(VaultReader& reader, TurnStore& store, const ChatMemory& chats, access::Registry& registry,
             std::optional<std::chrono::seconds> retention)
      : reader_(reader), store_(store), chats_(chats), registry_(registry), retention_(retention) {}

  static std::string place_of(const access::Client& caller, const SessionName& name);
  /// Whether the owner has left keeping on for the caller's project.
  Result<bool> is_on(const access::Client& caller) const;
  std::optional<Instant> expired_before() const;

  /// Keeps a prompt that a person typed, after `notes` were chosen for it.
  Result<KeptPrompt> keep_prompt(const ChatCaller& caller, const SessionName& name, Session& session,
                                 std::string_view prompt, const TurnNotes& notes) const;
  /// Makes it the reply of the session's last turn.
  Result<> keep_reply(const access::Client& caller, const Session& session, std::string_view reply) const;

  /// For owners. `turns` are oldest first. It is safe to repeat, and brings back no turn that was deleted.
  Result<KeptTurns> import(const access::Client& caller, const SessionName& name, std::span<const RecordedTurn> turns,
                           bool dry_run) const;

 private:
  Result<bool> may_keep(const access::Client& caller) const;
  Result<std::vector<std::string>> propose(const ChatCaller& caller, const Turn& turn,
                                           std::span<const ChatCommand> unasked) const;
  Result<> close_from_last_turn(Session& session) const;

  VaultReader& reader_;
  TurnStore& store_;
  const ChatMemory& chats_;
  access::Registry& registry_;
  std::optional<std::chrono::seconds> retention_;
};

}  // namespace memoor::sessions
