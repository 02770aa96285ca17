#pragma once

// What a model, or a command typed into a chat, may read and change.

#include "access/client.hpp"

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

}  // namespace memoor
