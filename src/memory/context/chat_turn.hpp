#pragma once

#include <string>

namespace memoor {

/// How many earlier turns of a chat are looked at, and how much of each.
inline constexpr size_t kMaxEarlierTurns = 6;
inline constexpr size_t kMaxEarlierTurnBytes = 4'000;

/// An earlier message of a chat. System prompts and tool results are not turns.
struct ChatTurn {
  enum class Speaker { user, assistant };

  Speaker speaker = Speaker::user;
  /// Its `typed_text`.
  std::string text;
};

}  // namespace memoor
