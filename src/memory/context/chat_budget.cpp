#include "memory/context/chat_budget.hpp"

#include <algorithm>

#include "support/crypto.hpp"
#include "support/token_budget.hpp"

namespace memoor {
namespace {

/// A shorter excerpt would be of no use.
constexpr size_t kMinExcerptTokens = 40;

/// One token is added for the line break after a line, or for the two before a block.
size_t cost_of(std::string_view text) { return estimate_tokens(text) + 1; }

NoteLine line_of(const NoteCandidate& candidate) {
  const Memory& memory = candidate.memory;
  return {memory_element(memory, candidate.label), memory.record.id, candidate.hash,
          memory.truncated ? sha256(memory.record.content).substr(0, 16) : ""};
}

/// As much of the memory as fits. Nothing if that is too little.
std::optional<NoteLine> line_within(NoteCandidate candidate, size_t tokens) {
  NoteLine line = line_of(candidate);
  std::string& content = candidate.memory.record.content;
  while (cost_of(line.text) > tokens) {
    const size_t kept = estimate_tokens(content) * tokens / cost_of(line.text);
    if (kept < kMinExcerptTokens) return std::nullopt;
    candidate.memory.truncated |= cut_to_fit(content, kept);
    line.text = memory_element(candidate.memory, candidate.label);
  }
  return line;
}

/// Limited to one turn's budget in total. Otherwise pinned notes alone would fill the chat again and again.
std::vector<NoteLine> pinned_lines(std::span<const NoteCandidate> pinned) {
  std::vector<NoteLine> lines;
  TokenBudget budget(kTurnTokens);
  for (const NoteCandidate& candidate : pinned) {
    auto line = line_within(candidate, kTurnTokens / 3);
    if (line && budget.spend(cost_of(line->text))) lines.push_back(*std::move(line));
  }
  return lines;
}

NoteBlock fill_turn(const TurnCandidates& candidates, const ChatState& state) {
  NoteBlock block;
  TokenBudget budget(kTurnTokens - cost_of(block.text()));
  const auto add = [&](const std::optional<NoteLine>& line, size_t reserve = 0) {
    if (line && budget.spend(cost_of(line->text), reserve)) block.lines.push_back(*line);
  };
  const auto is_new = [&](const NoteLine& line) {
    const auto has_line = [&](const NoteBlock& other) {
      return std::ranges::any_of(other.lines, [&](const NoteLine& old) {
        return old.id == line.id && old.hash == line.hash && old.passage == line.passage;
      });
    };
    return !has_line(block) && std::ranges::none_of(state.blocks, has_line);
  };

  for (const NoteLine& line : candidates.outcomes) add(line);
  for (const NoteCandidate& candidate : candidates.corrections) add(line_within(candidate, kTurnTokens / 3));
  // Pinned preferences leave half of the budget to recalled notes. The rest of them follow if there is room.
  const std::vector<NoteLine> pinned = pinned_lines(candidates.pinned);
  for (const NoteLine& line : pinned) {
    if (is_new(line)) add(line, kTurnTokens / 2);
  }
  for (const NoteCandidate& candidate : candidates.recalled) {
    const NoteLine line = line_of(candidate);
    // Half a memory can mislead, so only the best is cut to fit.
    if (is_new(line)) add(&candidate == candidates.recalled.data() ? line_within(candidate, budget.left()) : line);
  }
  for (const NoteLine& line : pinned) {
    if (is_new(line)) add(line);
  }
  return block;
}

}  // namespace

NoteBlock fill_block(const TurnCandidates& candidates, ChatHistory history, ChatState& state) {
  NoteBlock block = fill_turn(candidates, state);
  size_t total = cost_of(block.text());
  for (const NoteBlock& earlier : state.blocks) total += cost_of(earlier.text());
  if (block.lines.empty() || total <= kChatTokens) return block;
  if (history == ChatHistory::stored) return fill_turn({candidates.outcomes, candidates.corrections}, state);
  // Dropping only the oldest block would change the prompt's cached prefix on every later turn.
  state = {.is_rebuilt = true};
  return fill_turn(candidates, state);
}

}  // namespace memoor
