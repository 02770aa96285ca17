#include "inbox/inbox.hpp"

#include "helpers/memory_fixture.hpp"

namespace memoor {
namespace {

using testing::IsEmpty;

const std::string kPath = "transactions/inbox/door.json";

struct InboxTest : MemoryTest {
  /// Puts a request to add the record `door` in the inbox, and has the inbox poll.
  std::string drop(const std::string& content) {
    const Json request = {{"operation", "ADD"},  {"target", "domains/home.md"},
                          {"record_id", "door"}, {"content", content},
                          {"source", "chat"},    {"reason", "test"}};
    edit_by_hand(kPath, request.dump());
    inbox.poll();
    return request.dump();
  }
  std::vector<vault::TransactionInfo> pending() {
    return must(must(reader.snapshot())->history().transactions(vault::TransactionState::pending, "", "", 10));
  }
  /// The inbox does not link the owner's `Decisions`, so this decides on the one proposal through the vault.
  void decide(bool approves) {
    const vault::TransactionInfo proposal = pending().at(0);
    must(writer.run([&](vault::Vault& opened) -> Result<> {
      const vault::TransactionBody body = TRY(opened.view().history().body(proposal));
      if (approves) TRY(opened.group().commit(TRY(prepare_commit(opened, proposal.repo, body.metadata, body.edits))));
      if (!approves) TRY(opened.group().reject(proposal, body.metadata));
      return {};
    }));
    inbox.poll();
  }

  HandEditCommitter hand_edits{reader, writer, *registry, {}};
  Inbox inbox{home, reader, writer, writes, hand_edits};
};

TEST_F(InboxTest, AFileBecomesOneProposalAndMovesOutOnApproval) {
  const std::string text = drop("The door is red.");
  inbox.poll();
  ASSERT_EQ(pending().size(), 1);
  EXPECT_FALSE(stored("door"));
  decide(true);
  EXPECT_TRUE(stored("door"));
  EXPECT_FALSE(vault_file(kPath));
  EXPECT_EQ(vault_file("transactions/applied/door.json"), text);
}

TEST_F(InboxTest, ARejectedFileMovesOutAndIsNotCommitted) {
  const std::string before = head(), text = drop("The door is red.");
  decide(false);
  EXPECT_FALSE(vault_file(kPath));
  EXPECT_EQ(vault_file("transactions/rejected/door.json"), text);
  EXPECT_EQ(head(), before);
}

TEST_F(InboxTest, ChangingOrRemovingAFileWithdrawsItsProposal) {
  drop("The door is red.");
  const std::string first = pending().at(0).id;
  drop("The door is dark blue.");
  ASSERT_EQ(pending().size(), 1);
  EXPECT_NE(pending().at(0).id, first);
  std::filesystem::remove(vault->folder() / kPath);
  inbox.poll();
  EXPECT_THAT(pending(), IsEmpty());
}

TEST_F(InboxTest, AFileWithASecretIsAProblemUntilItIsMended) {
  drop("The code is " + kSecret);
  EXPECT_THAT(pending(), IsEmpty());
  EXPECT_EQ(inbox.problems().at(0).path, kPath);
  EXPECT_FALSE(inbox.problems().at(0).message.contains(kSecret));
  drop("The code is in the safe.");
  EXPECT_THAT(inbox.problems(), IsEmpty());
  EXPECT_EQ(pending().size(), 1);
}

TEST_F(InboxTest, AFileWaitsOutAPauseAndThenTheThreadTakesIt) {
  must(registry->set_paused(true));
  drop("The door is red.");
  EXPECT_THAT(pending(), IsEmpty());
  EXPECT_THAT(inbox.problems(), IsEmpty());
  must(registry->set_paused(false));
  const std::jthread polling(std::bind_front(&Inbox::keep_polling, &inbox));
  inbox.await_next_poll();
  EXPECT_EQ(pending().size(), 1);
}

}  // namespace
}  // namespace memoor
