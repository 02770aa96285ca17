#pragma once

#include "memory/context/note_format.hpp"

namespace memoor {

/// Where the front end puts a block.
struct BlockPosition {
  /// The key of a user turn, or empty for the system prompt.
  std::string turn;
  /// Whether the block is a message part of its own. Otherwise it is appended to the text before it.
  bool is_separate = false;
};

/// The notes that were added for one user turn.
struct NoteBlock {
  BlockPosition position;
  /// Stored with the block, so that a new version of the program replays the old words.
  std::string preamble{kNotesPreamble};
  std::vector<NoteLine> lines;

  std::string text() const { return notes_block(preamble, lines); }
};

/// All the notes that a chat has been given.
struct ChatState {
  std::vector<NoteBlock> blocks;
  /// Whether text that the model saw earlier has been removed.
  bool is_rebuilt = false;
};

}  // namespace memoor
