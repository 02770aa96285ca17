#include "helpers/testing.hpp"
#include "memory/context/chat_budget.hpp"
#include "memory/context/profile.hpp"
#include "support/token_budget.hpp"

namespace memoor {
namespace {

using testing::HasSubstr;

NoteCandidate note_of(std::string id, size_t tokens) {
  return {Memory{.record = {.id = std::move(id), .content = std::string(4 * tokens, 'x')}}};
}

std::string ids_in(const NoteBlock& block) {
  std::string ids;
  for (const NoteLine& line : block.lines) ids += line.id;
  return ids;
}

TEST(TokenBudget, SpendsAllOfACostOrNothing) {
  TokenBudget budget(10);
  EXPECT_FALSE(budget.spend(11));
  EXPECT_FALSE(budget.spend(6, 5));
  EXPECT_TRUE(budget.spend(6, 4));
  EXPECT_EQ(budget.left(), 4);
  EXPECT_EQ(budget.share(2, 3), 2);
  EXPECT_EQ(budget.share(0, 3), 3);
}

TEST(TokenBudget, CutsBetweenCharacters) {
  std::string text = "灯塔项目";
  EXPECT_FALSE(cut_to_fit(text, 4));
  EXPECT_TRUE(cut_to_fit(text, 2));
  EXPECT_EQ(text, "灯塔");
}

TEST(ChatBudget, CutsOnlyTheBestNote) {
  ChatState state;
  const NoteBlock cut = fill_block({.recalled = {note_of("a", 5'000)}}, ChatHistory::resent, state);
  EXPECT_THAT(cut.text(), HasSubstr("(excerpt)"));
  EXPECT_LE(estimate_tokens(cut.text()), kTurnTokens);
  const TurnCandidates three{.recalled = {note_of("a", 100), note_of("b", 5'000), note_of("c", 100)}};
  EXPECT_EQ(ids_in(fill_block(three, ChatHistory::resent, state)), "ac");
}

TEST(ChatBudget, TheProfileLeavesRoomForRecalledNotesAndEndsInTheNextTurn) {
  ChatState state;
  TurnCandidates candidates{.profile = {note_of("p", 440), note_of("q", 440), note_of("r", 440)}};
  EXPECT_EQ(ids_in(fill_block(candidates, ChatHistory::resent, state)), "pqr");
  candidates.recalled = {note_of("a", 500)};
  state.blocks.push_back(fill_block(candidates, ChatHistory::resent, state));
  EXPECT_EQ(ids_in(state.blocks.back()), "pqa");
  EXPECT_EQ(ids_in(fill_block(candidates, ChatHistory::resent, state)), "r");
}

TEST(ChatBudget, AnOldNoteIsLeftOutIfTheNewerOneWouldNotFit) {
  TurnCandidates candidates{.recalled = {note_of("a", 900), note_of("o", 300), note_of("n", 300)}};
  ChatState state;
  EXPECT_EQ(ids_in(fill_block(candidates, ChatHistory::resent, state)), "ao");
  candidates.recalled[2].memory.newer_than = {"o"};
  EXPECT_EQ(ids_in(fill_block(candidates, ChatHistory::resent, state)), "an");
}

TEST(ChatBudget, AFirstTurnHoldsAFullAutomaticProfileAndTheReserve) {
  TurnCandidates candidates;
  NoteBudget room(kPersonalProfileTokens + kProjectProfileTokens);
  for (int number = 0;; ++number) {
    NoteCandidate note = note_of(fmt("p{}", number), 10);
    note.memory.record.source = fmt("source {}", number);
    if (!room.spend(note_line(note.memory, {NoteSection::profile}))) break;
    candidates.profile.push_back(std::move(note));
  }
  candidates.recalled = {note_of("a", kRecallReserveTokens), note_of("b", 100)};
  ChatState state;
  const NoteBlock block = fill_block(candidates, ChatHistory::resent, state);
  ASSERT_EQ(block.lines.size(), candidates.profile.size() + 1);
  EXPECT_EQ(block.lines.back().text, candidates.recalled[0].memory.record.content);
  EXPECT_LE(estimate_tokens(block.text()), kTurnTokens);
}

TEST(ChatBudget, AFullChatStartsAgainUnlessItsHistoryIsStored) {
  ChatState state;
  for (const char* id : {"a", "b", "c", "d"}) {
    state.blocks.push_back(fill_block({.recalled = {note_of(id, 1'300)}}, ChatHistory::resent, state));
  }
  EXPECT_EQ(ids_in(fill_block({.recalled = {note_of("a", 1'300)}}, ChatHistory::resent, state)), "");
  const TurnCandidates next{.corrections = {note_of("b", 10)}, .recalled = {note_of("e", 1'300)}};
  EXPECT_EQ(ids_in(fill_block(next, ChatHistory::stored, state)), "b");
  EXPECT_EQ(state.blocks.size(), 4);
  EXPECT_EQ(ids_in(fill_block(next, ChatHistory::resent, state)), "be");
  EXPECT_TRUE(state.is_rebuilt && state.blocks.empty());
}

}  // namespace
}  // namespace memoor
