#pragma once

// The three chat APIs, read into one shape.

#include <optional>

#include "gateway/json_bytes.hpp"

namespace memoor::gateway {

enum class Api { chat, responses, messages };

/// How far down `read_conversation` looks into a body.
inline constexpr int kConversationLevels = 5;

/// Whether added text is joined to the text before it, or is a part of its own.
enum class Shape { joined, separate };

/// A message that is not a system message.
struct Turn {
  /// Names the conversation up to here. It leaves out what clients change as they resend history: the system prompt,
  /// cache marks, reasoning, tool output, their own tagged blocks, and whether content is a string or a list.
  std::string key;
  /// Set if the user wrote it. Tool results are not the user's, whatever their role.
  const JsonNode* content = nullptr;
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
  bool is_opening = true;
  bool has_signed_reasoning = false;
  /// The id of the response or conversation under which the upstream keeps the earlier turns, if it does.
  std::string kept_under;
};

/// Keys differ for each `seed`.
Conversation read_conversation(Api api, const JsonNode& body, std::string_view seed);

/// The text parts of a message's content, and the same with only what the user typed.
std::vector<std::string> texts_of(const JsonNode* content);
std::vector<std::string> typed_texts_of(const JsonNode* content);

/// The shape that leaves a string a string, and the parts of a list as they are.
Shape natural_shape(const JsonNode* content);

/// Add text after a user turn's content, or after the system prompt, which is made if there is none. The shape holds
/// even if the client has since turned a string into a list or back, so that the model reads the same tokens.
void add_to_turn(const Conversation& conversation, const JsonNode& content, std::string_view text, Shape shape,
                 Splice& splice);
void add_to_system(const Conversation& conversation, std::string_view text, Shape shape, Splice& splice);

}  // namespace memoor::gateway
