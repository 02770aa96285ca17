#pragma once

#include <map>

#include "memory/context/note_format.hpp"

namespace memoor {

/// The notes that a chat's own messages hold, because a hook or another gateway has put them there.
class HeldNotes {
 public:
  /// Reads the note blocks in the text of one message.
  void read(std::string_view text);

  /// Whether the chat has this note with the same text.
  bool has(const NoteLine& line) const;

 private:
  /// What follows each label, without escapes.
  std::multimap<std::string, std::string, std::less<>> by_label_;
};

}  // namespace memoor
