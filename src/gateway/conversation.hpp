#pragma once

// Reads a request of any of the three chat APIs into one structure.

#include <optional>

#include "gateway/json_bytes.hpp"

namespace memoor::gateway {

enum class Api { chat, responses, messages };

/// How many levels of a body `read_conversation` needs.
inline constexpr int kConversationLevels = 5;

/// A message that is not a system message.
struct Turn {
  /// A hash of the conversation so far. It leaves out what clients change as they resend history: the system prompt,
  /// cache marks, reasoning, tool output, their own tagged blocks, and whether content is a string or a list.
  std::string key;
  /// Set if the user wrote it. Tool results are not the user's, whatever their role.
  const JsonNode* content = nullptr;
  /// Set if the model wrote it.
  const JsonNode* answer = nullptr;
};

/// It points into the body that it was read from.
struct Conversation {
  Api api = Api::chat;
  const JsonNode* body = nullptr;
  /// The system prompt's content, if there is one.
  const JsonNode* system = nullptr;
  std::vector<Turn> turns;
  /// The newest user turn, unless the model has begun to answer it.
  std::optional<size_t> question;
  /// Whether the model has said nothing yet.
  bool is_first_turn = true;
  bool has_signed_reasoning = false;
  /// The id of the response or conversation under which the upstream stores the earlier turns, if it does.
  std::string stored_id;
};

/// Keys differ for each `seed`.
Conversation read_conversation(Api api, const JsonNode& body, std::string_view seed);

/// The text parts of a message's content, and the same with only what the user typed.
std::vector<std::string> texts_of(const JsonNode* content);
std::vector<std::string> typed_texts_of(const JsonNode* content);

/// Add text after a user turn's content, or after the system prompt, which is created if there is none. The text is a
/// part of its own if `is_separate`, and is otherwise appended. That holds even if the client has since turned a string
/// into a list or back, so that the model reads the same tokens.
void add_to_turn(const Conversation& conversation, const JsonNode& content, std::string_view text, bool is_separate,
                 Splice& splice);
void add_to_system(const Conversation& conversation, std::string_view text, bool is_separate, Splice& splice);

}  // namespace memoor::gateway
