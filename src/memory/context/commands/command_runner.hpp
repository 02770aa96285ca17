#pragma once

#include "memory/context/chat_rules.hpp"
#include "memory/context/chat_state.hpp"
#include "memory/context/commands/command_reader.hpp"
#include "memory/read/reads.hpp"
#include "memory/read/recaller.hpp"
#include "memory/write/writes.hpp"

namespace memoor {

struct CommandOutcome {
  /// `applied`, `pending`, or the code of the error. Empty if there was no command.
  std::string status;
  /// What the model is told.
  NoteLine line;
  /// The record that it saved, changed or proposed, even if the reader may not see that.
  std::string record;
};

/// Carries out a turn's commands. What rests on a guess is only proposed, and so is all forgetting. Running a command
/// again changes nothing, because repeats are recognised.
class CommandRunner {
 public:
  CommandRunner(const Reads& reads, const Recaller& recaller, const Writes& writes)
      : reads_(reads), recaller_(recaller), writes_(writes) {}

  /// One outcome for each command. If the turn only may have asked for something, one that says that nothing was done.
  std::vector<CommandOutcome> run(const ChatCaller& caller, const TurnCommands& turn) const;

 private:
  CommandOutcome remember(const ChatCaller& caller, const ChatCommand& command) const;
  CommandOutcome forget(const ChatCaller& caller, const Memory& memory) const;
  CommandOutcome hide(const ChatCaller& caller, const ChatCommand& command, const Memory& memory) const;
  Result<bool> propose_supersession(const ChatCaller& caller, const Receipt& receipt) const;
  Result<std::vector<Memory>> memories_meant_by(const ChatCaller& caller, const ChatCommand& command) const;

  const Reads& reads_;
  const Recaller& recaller_;
  const Writes& writes_;
};

}  // namespace memoor
