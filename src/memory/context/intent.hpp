#pragma once

// What a user's turn asks for. Clients wrap the user's words in text of their own, and send requests of their own.

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace memoor {

/// The text without the tagged blocks that clients and the gateway add, such as `<system-reminder>`. Trimmed.
std::string typed_text(std::string_view text);

/// What to search for, given the typed text of each part of a turn.
std::string query_of(std::span<const std::string> parts);

struct ChatCommand {
  enum class Verb { remember, forget };

  Verb verb = Verb::remember;
  /// In the user's own words.
  std::string statement;
  /// Whether the turn goes on after the statement.
  bool is_partial = false;
};

/// The command that typed text starts with, if it does.
std::optional<ChatCommand> read_command(std::string_view typed);

/// Whether a client is asking for a title, tags, follow-up questions or search terms for a conversation.
bool is_side_request(std::string_view system, std::string_view turn);

}  // namespace memoor
