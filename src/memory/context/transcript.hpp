#pragma once

#include "access/client.hpp"

namespace memoor {

/// The user's side of a chat, so far.
struct Transcript {
  struct Turn {
    /// Identifies the chat up to and including this turn.
    std::string key;
    std::string text;
  };

  /// The client, with the privacy ceiling of what the chat may have been given.
  access::Client reader;
  /// Empty means the client's default.
  std::string scope, user;
  std::vector<Turn> turns;
};

/// Receives transcripts, to find memories in them later. Called from many threads.
class TranscriptSink {
 public:
  virtual ~TranscriptSink() = default;
  /// Whether to pass on this reader's chats.
  virtual bool wants(const access::Client& reader) const = 0;
  virtual void add(Transcript transcript) = 0;
};

}  // namespace memoor
