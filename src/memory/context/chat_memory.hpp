#pragma once

#include "access/read_log.hpp"
#include "memory/context/chat_budget.hpp"
#include "memory/context/commands/command_runner.hpp"
#include "memory/context/profile.hpp"
#include "memory/context/replay_store.hpp"
#include "memory/context/transcript.hpp"

namespace memoor {

/// Which of a turn's commands are carried out.
enum class Commands {
  all,
  /// Not standing orders or asides, which people give a coding agent all day.
  asked,
  /// For a prompt that no person typed.
  none,
};

/// One turn of a chat. The front end chooses the keys. They must differ between callers, scopes and privacy ceilings.
struct TurnRequest {
  ChatCaller caller;
  /// Oldest first. The chat continues from the last key that has a saved state.
  std::vector<std::string> earlier_keys;
  /// The key to save the new state under. Empty saves nothing.
  std::string key;
  /// The `typed_text` of each part of the user's new message. Unset if there is no new message, as after a tool call.
  std::optional<std::vector<std::string>> typed;
  /// The last turns before the new message, oldest first, within the limits in chat_turn.hpp. Empty if the model's
  /// service stores the history.
  std::vector<ChatTurn> earlier_turns;
  BlockPosition position;
  /// Used in place of `position` if the chat has no other block.
  std::optional<BlockPosition> first_position;
  ChatHistory history = ChatHistory::resent;
  /// Gives the same notes, but runs no command and saves nothing.
  bool dry_run = false;
  Commands takes_commands = Commands::all;
  /// See `search::Query`.
  bool is_hurried = false;
  HeldNotes held;
  /// Gives the user's turns so far, oldest first. Called only if a transcript is wanted. May be empty.
  std::function<std::vector<Transcript::Turn>()> user_turns;
};

struct TurnNotes {
  /// The blocks of earlier turns, and then the new block if there is one.
  ChatState state;
  /// Whether a step failed, so that notes may be missing.
  bool is_degraded = false;
  std::string revision;
  /// The `CommandOutcome::status` of the turn's last command, or empty if there was none.
  std::string command_status;
  /// Whether the last block of `state` is this turn's.
  bool has_new_block = false;
  /// The records whose text is in this turn's block.
  access::GivenIds given;
  /// The commands that were carried out, with what the turn says besides.
  TurnCommands asked;
  /// The records that they saved, changed or proposed.
  std::vector<std::string> written;
  /// With `Commands::asked`, what `take_unasked` found.
  std::vector<ChatCommand> unasked;
};

/// Adds the records whose text is in these lines.
void add_given(std::span<const NoteLine> lines, access::GivenIds& given);

struct ChatMemoryOptions {
  /// Whether the user has turned the embedding model off. A turn without it is then not degraded.
  bool is_keyword_only = false;
  /// May be null.
  TranscriptSink* transcripts = nullptr;
};

/// Decides what a chat is told in each turn, for any front end. Any thread may call it.
class ChatMemory {
 public:
  ChatMemory(VaultReader& reader, const Recaller& recaller, const Profile& profile, const Writes& writes,
             ReplayStore& store, ChatMemoryOptions options)
      : reader_(reader), recaller_(recaller), profile_(profile), writes_(writes), store_(store), options_(options) {}

  /// Checks the earlier notes against the vault, runs the user's command if there is one, adds a block, and saves the
  /// state. It never fails, because the chat must go on without its notes.
  TurnNotes take_turn(const TurnRequest& request) const;

  /// Saves the state of a chat whose history is `stored`, once the model's service has accepted the turn.
  void save_stored(const std::string& key, ChatState state) const;

  /// Makes a proposal of one of `TurnNotes::unasked`.
  CommandOutcome propose(const ChatCaller& caller, const ChatCommand& command) const {
    return commands_.run(caller, {.commands = {command}}).front();
  }

 private:
  struct Recalled {
    /// Best first, with each memory's reasons after it.
    std::vector<NoteCandidate> candidates;
    search::KeepRequest keep_request;
  };

  Result<TurnCandidates> check_earlier_notes(const TurnRequest& request, ChatState& state) const;
  void add_block(const TurnRequest& request, std::span<const std::string> typed, TurnCandidates candidates,
                 TurnNotes& notes) const;
  Result<Recalled> recall(const ChatCaller& caller, const RecallRequest& request, TurnNotes& notes) const;
  Result<std::optional<Memory>> find(const ChatCaller& caller, const std::string& id) const;

  VaultReader& reader_;
  const Recaller& recaller_;
  const Profile& profile_;
  const Writes& writes_;
  ReplayStore& store_;
  ChatMemoryOptions options_;
  Reads reads_{reader_};
  CommandRunner commands_{reads_, recaller_, writes_};
};

}  // namespace memoor
