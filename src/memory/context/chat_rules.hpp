#pragma once

// What a model, or a command typed into a chat, may read and change.

#include "memory/context/chat_state.hpp"
#include "memory/context/intent.hpp"
#include "memory/read/reads.hpp"
#include "memory/read/recaller.hpp"
#include "memory/write/writes.hpp"

namespace memoor {

/// The client for a model's tool calls. Even with an owner's token, a model does not get the owner's rights.
access::Client as_model(access::Client caller);

/// For whom a chat recalls and saves.
struct ChatCaller {
  /// `ceiling` is the highest privacy level that the chat's model may be sent.
  ChatCaller(const access::Client& client, Privacy ceiling);

  /// Commands are saved as this client.
  access::Client writer;
  /// Everything that the model is told is read as this client.
  access::Client reader;
  /// Empty means the client's default. The scope must come from `parse_scope`.
  std::string scope, user;
};

struct CommandOutcome {
  /// `applied`, `pending`, or the code of the error.
  std::string status;
  /// What the model is told.
  NoteLine line;
};

/// Carries out "remember" and "forget". Which record the user means is a guess, so a change to an existing record is
/// always a proposal. Running a command again changes nothing, because repeats are recognised.
class CommandRunner {
 public:
  CommandRunner(const Reads& reads, const Recaller& recaller, const Writes& writes)
      : reads_(reads), recaller_(recaller), writes_(writes) {}

  CommandOutcome remember(const ChatCaller& caller, const ChatCommand& command) const;
  CommandOutcome forget(const ChatCaller& caller, const ChatCommand& command) const;

 private:
  Result<bool> propose_supersession(const ChatCaller& caller, const Receipt& receipt) const;
  Result<Memory> memory_to_forget(const ChatCaller& caller, const std::string& query) const;

  const Reads& reads_;
  const Recaller& recaller_;
  const Writes& writes_;
};

}  // namespace memoor
