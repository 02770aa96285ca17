#include "search/rank/conversations.hpp"

#include "search/rank/parameters.hpp"

namespace memoor::search {
namespace {

/// Whether the passage and the one before it both have speakers, and were recorded together.
bool follows_a_speaker(const PassageTable& table, std::span<const Position> admitted, size_t ordinal) {
  if (ordinal == 0 || ordinal >= admitted.size()) return false;
  const PassageInfo &earlier = table[admitted[ordinal - 1]], &later = table[admitted[ordinal]];
  return earlier.has(starts_with_speaker) && later.has(starts_with_speaker) && earlier.source == later.source &&
         earlier.source != kNoSource && earlier.partition == later.partition &&
         later.starts - earlier.starts <= kMaxConversationGap;
}

}  // namespace

bool is_turn(const PassageTable& table, std::span<const Position> admitted, size_t ordinal) {
  size_t first = ordinal;
  size_t last = ordinal;
  while (ordinal - first < kMaxTurnsBetween && follows_a_speaker(table, admitted, first)) --first;
  while (last - ordinal < kMaxTurnsBetween && follows_a_speaker(table, admitted, last + 1)) ++last;
  // Someone else speaks after a question, or between two turns of one speaker.
  for (size_t at = first; at < last; ++at) {
    const PassageInfo& passage = table[admitted[at]];
    if (table[admitted[at + 1]].speaker == passage.speaker) continue;
    if (passage.has(ends_in_question)) return true;
    for (size_t later = at + 2; later <= last; ++later) {
      if (table[admitted[later]].speaker == passage.speaker) return true;
    }
  }
  return false;
}

bool continues(const PassageTable& table, std::span<const Position> admitted, size_t ordinal) {
  if (ordinal == 0 || ordinal >= admitted.size()) return false;
  return table[admitted[ordinal - 1]].identity.key == table[admitted[ordinal]].identity.key ||
         (follows_a_speaker(table, admitted, ordinal) && is_turn(table, admitted, ordinal));
}

}  // namespace memoor::search
