#pragma once

// What is kept of a coding agent's work.

#include "memory/results.hpp"

namespace memoor::sessions {

/// A prompt and the final reply to it.
struct Turn {
  /// Rises with each new turn.
  int64_t id = 0;
  int64_t session = 0;
  Instant time;
  std::string agent, user_id;
  /// `global` outside a project.
  std::string scope;
  /// Where its handoff goes: the project's scope, or else the folder.
  std::string place;
  std::string package;
  Privacy privacy = Privacy::internal;
  /// From `kept_text`. The reply is empty if the agent was stopped first.
  std::string prompt, reply;
  /// The prompt without its commands to Memoor. Unset if it had none.
  std::optional<std::string> task;
  /// Identifies this version of the turn in the index.
  int64_t revision = 0;
};

inline constexpr std::string_view kTurnIdPrefix = "turn:";

/// The turn as a record of the `sessions` domain, with the id `turn:N`, so that it is shown as notes are.
Memory as_memory(const Turn& turn);

/// The text word for word, but without the blocks that clients and Memoor add, and with its secrets masked. A very long
/// one loses its middle.
std::string kept_text(std::string_view text);

/// The same for a prompt. Empty if a program wrote it all.
std::string kept_prompt(std::string_view prompt);

/// Whether `kept_prompt` gives any text. It saves the search for secrets.
bool has_words_to_keep(std::string_view prompt);

}  // namespace memoor::sessions
