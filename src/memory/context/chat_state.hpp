#pragma once

#include "memory/context/note_format.hpp"

namespace memoor {

/// One memory, or the outcome of one command.
struct NoteLine {
  std::string text;
  /// The record that the line is about. A line with no id holds no data of any record.
  std::string id;
  /// The record's `content_hash` at the time. Empty if the model did not get the record's text.
  std::string hash;
  /// A hash of the passage, if the line gives only one passage of a long record.
  std::string passage;
};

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
  std::string preamble{kChatPreamble};
  std::vector<NoteLine> lines;

  std::string text() const {
    std::string elements;
    for (const NoteLine& line : lines) elements.append(line.text) += '\n';
    return chat_block(preamble, elements);
  }
};

/// All the notes that a chat has been given.
struct ChatState {
  std::vector<NoteBlock> blocks;
  /// Whether text that the model saw earlier has been removed.
  bool is_rebuilt = false;
};

}  // namespace memoor
