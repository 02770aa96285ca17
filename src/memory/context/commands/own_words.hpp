#pragma once

// Separates what a user says from what stands around it: a client's envelope, and text that they quote or paste.

#include <string>
#include <string_view>

namespace memoor {

struct OwnWords {
  /// The message after its timestamp, sender's name or other envelope.
  std::string_view text;
  /// The same bytes for patterns to read: in lower case and simplified characters, with an `x` for each byte of code
  /// or of a quotation. An offset into one is an offset into the other.
  std::string masked;
  /// From this offset on, the text may be someone else's: a mail, a chat log, a tool's output or a text to work on.
  size_t pasted_from = std::string::npos;
  /// Whether the envelope was only a name, which is also how people paste another person's message.
  bool has_bare_name = false;
};

/// The result points into `typed`.
OwnWords own_words(std::string_view typed);

}  // namespace memoor
