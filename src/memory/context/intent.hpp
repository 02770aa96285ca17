#pragma once

// What a user's turn asks for. Clients wrap the user's words in text of their own, and send requests of their own.

#include <span>
#include <string>
#include <string_view>

#include "memory/context/chat_turn.hpp"

namespace memoor {

/// Whether a text starts with the line that Claude Code adds when the user interrupts it.
bool is_interruption(std::string_view text);

/// The text without what clients and the gateway add: tagged blocks such as `<system-reminder>`, and the template and
/// sources that Open WebUI puts first. Trimmed, and empty for a summary or a file of instructions.
std::string typed_text(std::string_view text);

/// What to search for, given the typed text of each part of a turn.
std::string query_of(std::span<const std::string> parts);

/// What a follow-up such as `and his birthday?` may refer to: the last question and its answer, both shortened.
std::string context_of(std::span<const ChatTurn> earlier_turns);

/// The text in which a turn may give a command: its parts without attachments, as paragraphs.
std::string command_text(std::span<const std::string> parts);

/// Whether a client is asking for a title, tags, follow-up questions or search terms for a conversation.
bool is_side_request(std::string_view system, std::string_view turn);

}  // namespace memoor
