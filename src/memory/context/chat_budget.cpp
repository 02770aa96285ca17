#include "memory/context/chat_budget.hpp"

#include <algorithm>

#include "memory/context/profile.hpp"

namespace memoor {
namespace {

/// A shorter excerpt would be of no use.
constexpr size_t kMinExcerptTokens = 40;

/// One token is added for the line breaks before a block.
size_t cost_of(const NoteBlock& block) { return estimate_tokens(block.text()) + 1; }

NoteLine line_of(const NoteCandidate& candidate, const NoteStyle& style) {
  const Memory& memory = candidate.memory;
  NoteLine line = note_line(memory, style, candidate.marks);
  line.hash = candidate.hash;
  if (memory.truncated) line.passage = passage_hash(memory);
  return line;
}

/// As much of the memory as costs at most `tokens`. Nothing if that is too little.
std::optional<NoteLine> line_within(NoteCandidate candidate, const NoteStyle& style, const NoteBudget& budget,
                                    size_t tokens) {
  NoteLine line = line_of(candidate, style);
  // A chat that has the cut line must not get the same passage again.
  const std::string passage = line.passage;
  std::string& content = candidate.memory.record.content;
  while (budget.cost_of(line) > tokens) {
    const size_t kept = estimate_tokens(content) * tokens / budget.cost_of(line);
    if (kept < kMinExcerptTokens) return std::nullopt;
    candidate.memory.truncated |= cut_to_fit(content, kept);
    line = line_of(candidate, style);
  }
  line.passage = passage;
  return line;
}

NoteBlock fill_turn(const TurnCandidates& candidates, const ChatState& state) {
  NoteBlock block;
  NoteBudget budget(kTurnTokens - cost_of(block));
  const auto style = [&](NoteSection section) { return NoteStyle{section, candidates.scope}; };
  const auto add = [&](const std::optional<NoteLine>& line, size_t reserve = 0) {
    if (!line || !budget.spend(*line, reserve)) return false;
    block.lines.push_back(*line);
    return true;
  };
  const auto is_new = [&](const NoteLine& line) {
    const auto has_line = [&](const NoteBlock& other) {
      return std::ranges::any_of(other.lines, [&](const NoteLine& old) {
        // A whole text in the profile holds each of its passages.
        const bool is_whole = old.section == NoteSection::profile && old.passage.empty();
        return old.id == line.id && old.hash == line.hash && (is_whole || old.passage == line.passage);
      });
    };
    return !has_line(block) && std::ranges::none_of(state.blocks, has_line) && !candidates.held.has(line);
  };

  for (const NoteLine& line : candidates.outcomes) add(line);
  for (const NoteCandidate& candidate : candidates.corrections) {
    const auto line = line_within(candidate, style(NoteSection::opening), budget, kTurnTokens / 3);
    if (line && !candidates.held.has(*line)) add(line);
  }
  // The profile leaves room for recalled notes. The rest of it follows if they do not use that, or else in a later
  // turn.
  std::vector<NoteLine> profile;
  profile.reserve(candidates.profile.size());
  for (const NoteCandidate& candidate : candidates.profile)
    profile.push_back(line_of(candidate, style(NoteSection::profile)));
  // A note is added only if there is room left for the newer notes that may outdate it.
  const auto room_for_newer = [&](const NoteLine& older, std::span<const NoteCandidate> others) {
    size_t tokens = 0;
    for (const NoteCandidate& other : others) {
      if (!std::ranges::contains(other.memory.newer_than, older.id)) continue;
      if (const NoteLine line = line_of(other, style(older.section)); is_new(line)) tokens += budget.cost_of(line);
    }
    return tokens;
  };
  for (const NoteLine& line : profile) {
    if (is_new(line) && !add(line, kRecallReserveTokens + room_for_newer(line, candidates.profile))) break;
  }
  for (const NoteCandidate& candidate : candidates.recalled) {
    const NoteLine line = line_of(candidate, style(NoteSection::recalled));
    if (!is_new(line)) continue;
    // Half a memory can mislead, so only the best is cut to fit.
    const bool is_best = &candidate == candidates.recalled.data();
    const size_t reserve = std::min(room_for_newer(line, candidates.recalled), budget.left());
    add(is_best ? line_within(candidate, style(NoteSection::recalled), budget, budget.left() - reserve) : line,
        reserve);
  }
  for (const NoteLine& line : profile) {
    if (is_new(line)) add(line, room_for_newer(line, candidates.profile));
  }
  std::map<std::string_view, size_t> places;
  for (const NoteCandidate& candidate : candidates.profile) places[candidate.memory.record.id] = candidate.place;
  std::ranges::stable_sort(block.lines, {}, [&](const NoteLine& line) {
    return std::pair(line.section, line.section == NoteSection::profile ? places.at(line.id) : 0);
  });
  return block;
}

}  // namespace

NoteBlock fill_block(const TurnCandidates& candidates, ChatHistory history, ChatState& state) {
  NoteBlock block = fill_turn(candidates, state);
  size_t total = cost_of(block);
  for (const NoteBlock& earlier : state.blocks) total += cost_of(earlier);
  if (block.lines.empty() || total <= kChatTokens) return block;
  if (history == ChatHistory::stored) {
    return fill_turn(
        {.outcomes = candidates.outcomes, .corrections = candidates.corrections, .scope = candidates.scope}, state);
  }
  // Dropping only the oldest block would change the prompt's cached prefix on every later turn.
  state = {.is_rebuilt = true};
  return fill_turn(candidates, state);
}

}  // namespace memoor
