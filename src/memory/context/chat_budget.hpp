#pragma once

// Chooses the notes that fit into a turn and into a whole chat.

#include "memory/context/chat_state.hpp"
#include "memory/context/held_notes.hpp"

namespace memoor {

/// Fences and labels count too.
inline constexpr size_t kTurnTokens = 1'500;
inline constexpr size_t kChatTokens = 6'000;

struct NoteCandidate {
  Memory memory;
  /// For its label.
  std::vector<NoteMark> marks;
  /// The `content_hash` of the whole record, even if `memory` holds only a passage.
  std::string hash = content_hash(memory);
  /// For a record of the profile, its place there.
  size_t place = 0;
};

struct TurnCandidates {
  std::vector<NoteLine> outcomes;
  /// In each list, those that matter most are first.
  std::vector<NoteCandidate> corrections, profile, recalled;
  /// The chat's scope. May be empty.
  std::string scope;
  /// These are not given again.
  HeldNotes held;
};

/// Whether earlier turns are sent to the model again with each request. If not, their blocks cannot be removed.
enum class ChatHistory { resent, stored };

/// The block for the newest turn, without notes that the chat already has. It may have no lines. If the block would
/// exceed the chat's budget, the earlier blocks are dropped from `state`. If they cannot be dropped, the block gets
/// only outcomes and corrections.
NoteBlock fill_block(const TurnCandidates& candidates, ChatHistory history, ChatState& state);

}  // namespace memoor
