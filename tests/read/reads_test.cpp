#include "helpers/memory_fixture.hpp"
#include "memory/read/status_reporter.hpp"

namespace memoor {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> texts_of(const std::vector<Memory>& memories) {
  return {std::from_range, memories | std::views::transform([](const Memory& one) { return one.record.content; })};
}

using Reading = MemoryTest;

TEST_F(Reading, APrivateRecordAndAnotherClientsProposalDoNotExist) {
  const Receipt hidden = add(owner, "Is ill.", {{"privacy", "sensitive"}});
  const Receipt proposed = add(propose_client, "The door is red.");
  EXPECT_EQ(refusal(reads.get(read_client, hidden.id)).code, Code::not_found);
  EXPECT_EQ(refusal(reads.get(read_client, proposed.id)).code, Code::not_found);
  EXPECT_THAT(must(reads.list(read_client, {})).items, IsEmpty());
  EXPECT_TRUE(reads.get(owner, hidden.id));
  EXPECT_EQ(must(reads.get(propose_client, proposed.id)).proposal, proposed.transaction_id);
}

TEST_F(Reading, ASecretWrittenByHandIsMaskedForAllButTheOwner) {
  edit_by_hand("notes/token.md", "The token is " + kSecret + "\n");
  EXPECT_FALSE(must(reads.get(read_client, "notes/token.md")).record.content.contains(kSecret));
  EXPECT_TRUE(must(reads.get(owner, "notes/token.md")).record.content.contains(kSecret));
}

TEST_F(Reading, AnExpiredRecordLeavesListsAndRecallAtOnce) {
  add(owner, "The lift is broken.", {{"ttl", "1h"}});
  EXPECT_EQ(must(recaller.recall(read_client, {.query = "lift broken"})).memories.size(), 1);
  clock.advance(std::chrono::hours(1));
  EXPECT_THAT(must(recaller.recall(read_client, {.query = "lift broken"})).memories, IsEmpty());
  EXPECT_THAT(must(reads.list(read_client, {})).items, IsEmpty());
}

TEST_F(Reading, PagesGiveEachRecordOnceNewestFirst) {
  for (const char* text : {"Apples.", "Bread.", "Cheese."}) add(owner, text);
  const auto first = must(reads.list(read_client, {.page = {.limit = 2}}));
  const auto last = must(reads.list(read_client, {.page = {.limit = 2, .cursor = first.next_cursor}}));
  EXPECT_THAT(texts_of(first.items), ElementsAre("Cheese.", "Bread."));
  EXPECT_THAT(texts_of(last.items), ElementsAre("Apples."));
  EXPECT_EQ(last.next_cursor, "");
}

TEST_F(Reading, HistoryStartsWithTheCurrentVersion) {
  const Receipt first = add(owner, "Lives in Oslo.");
  must(change(owner, "SUPERSEDE", first, {{"content", "Lives in Rome."}}));
  EXPECT_THAT(texts_of(must(reads.history(read_client, first.id))), ElementsAre("Lives in Rome.", "Lives in Oslo."));
}

TEST_F(Reading, TheStatusTellsAClientOnlyWhatItMaySee) {
  const StatusReporter reporter(
      reader, *engine, *registry, [](bool) { return std::vector<Problem>(); },
      [] { return std::vector<Problem>{{"transactions/inbox/a.json", 1, "It is not JSON."}}; });
  add(owner, "Is ill.", {{"privacy", "sensitive"}});
  add(propose_client, "The door is red.");
  const auto counts = [&](const access::Client& caller) {
    const VaultStatus status = must(reporter.status(caller));
    return std::vector{status.records, status.pending_transactions, status.problems.size()};
  };
  EXPECT_THAT(counts(owner), ElementsAre(1, 1, 1));
  EXPECT_THAT(counts(read_client), ElementsAre(0, 0, 0));
}

}  // namespace
}  // namespace memoor
