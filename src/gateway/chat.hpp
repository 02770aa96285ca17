#pragma once

#include "gateway/conversation.hpp"
#include "gateway/options.hpp"
#include "http/message.hpp"
#include "memory/context/chat_memory.hpp"

namespace memoor::gateway {

/// A request to count tokens gets the same notes as the chat would, but changes nothing.
enum class Purpose { answer, count };

/// How a request is to be read.
struct ChatOptions {
  Api api = Api::chat;
  Placement placement = Placement::system;
  Purpose purpose = Purpose::answer;
  /// Whether a model wrote the user's turns.
  bool is_subagent = false;
};

/// Translates between one request of a chat API and `ChatMemory`.
class Chat {
 public:
  /// Takes the turn, which runs the user's command if there is one. `body` must outlive the object.
  Chat(const ChatMemory& memory, const ChatCaller& caller, const ChatOptions& options, const JsonNode& body);

  void add_blocks(Splice& splice) const;

  const access::GivenIds& given() const { return notes_.given; }

  /// The `X-Memoor-*` headers of the reply.
  http::Headers reply_headers() const;

  /// Whether the model's earlier reasoning was signed over text that has since been removed.
  bool breaks_reasoning() const { return notes_.state.is_rebuilt && conversation_.has_signed_reasoning; }

  /// Call it with the Responses API's reply, because the next request may name that response as its history.
  void save_response(std::string_view json) const;

 private:
  std::string key_of_stored(const std::string& id) const;

  const ChatMemory& memory_;
  std::string seed_;
  Conversation conversation_;
  TurnNotes notes_;
  bool is_off_ = false;
};

}  // namespace memoor::gateway
