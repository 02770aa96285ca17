#pragma once

// Reads "remember", "forget" and "keep this from other AIs" in a user's turn, however it is worded.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "memory/context/chat_turn.hpp"

namespace memoor {

struct ChatCommand {
  enum class Verb { remember, forget, hide };
  /// Where the statement was taken from. An `earlier_command` gave the exact text of a record.
  enum class Origin { this_turn, earlier_turn, earlier_command, answer };

  Verb verb = Verb::remember;
  /// Word for word.
  std::string statement;
  /// For `forget` and `hide`: whether the statement only names the subject, as in `forget my old address`.
  bool is_description = false;
  Origin origin = Origin::this_turn;
  /// False if the user may not have meant it, or if the statement may be someone else's.
  bool is_sure = true;
  bool is_private = false;
  /// Whether it is a standing order, and whether it holds beyond the project, as one about answers does.
  bool is_preference = false, holds_everywhere = false;
  /// Whether its words only give an order or an aside, and do not ask for it to be remembered.
  bool is_unasked = false;

  bool operator==(const ChatCommand&) const = default;
};

struct TurnCommands {
  /// In the order in which they were given.
  std::vector<ChatCommand> commands;
  /// What the turn says besides the commands and their statements. The whole turn if there is no command.
  std::string rest;
  /// Whether it may have asked to remember, forget or hide something, even if no command was found.
  bool may_have_asked = false;
};

/// Whether the first words are those of a command, whatever follows them.
bool opens_with_command(std::string_view typed);

/// `earlier` holds the turns that `remember this` may point to, oldest first.
TurnCommands read_commands(std::string_view typed, std::span<const ChatTurn> earlier = {});

}  // namespace memoor
