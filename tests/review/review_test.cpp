#include "helpers/memory_fixture.hpp"
#include "memory/review/conflicts.hpp"
#include "memory/review/decisions.hpp"
#include "memory/review/transaction_log.hpp"
#include "memory/write/maintenance.hpp"

namespace memoor {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Review : MemoryTest {
  Decisions decisions{writer, pipeline, *registry, MergeMode::same};
  TransactionLog transactions{reader};
};

TEST_F(Review, ApprovalSavesAProposalOnceAndOnlyForTheOwner) {
  const Receipt proposed = add(propose_client, "The door is red.");
  EXPECT_EQ(refusal(decisions.approve(write_client, proposed.transaction_id)).code, Code::forbidden);
  const Receipts approved = must(decisions.approve(owner, proposed.transaction_id));
  EXPECT_EQ(record(proposed.id).client, propose_client.name);
  EXPECT_EQ(must(transactions.get(owner, proposed.transaction_id)).approved_by, owner.name);
  must(decisions.approve(owner, proposed.transaction_id));
  EXPECT_EQ(head(), approved.revision);
  EXPECT_EQ(refusal(decisions.reject(owner, proposed.transaction_id)).code, Code::revision_conflict);
}

TEST_F(Review, TheOwnerCanRewordAProposalButNotPutASecretInIt) {
  const Receipt proposed = add(propose_client, "The door is red.");
  const auto approve = [&](const DecisionRequest& request) {
    return decisions.approve(owner, proposed.transaction_id, request);
  };
  EXPECT_EQ(refusal(approve({.edits = {{"another-id", "Text."}}})).code, Code::invalid_request);
  EXPECT_EQ(refusal(approve({{.secret_scan = failed_secret_scan()}})).code, Code::secret_detected);
  must(approve({.edits = {{proposed.id, "The door is dark red."}}}));
  EXPECT_EQ(record(proposed.id).content, "The door is dark red.");
}

TEST_F(Review, AProposalGoesStaleWhenItsRecordChanges) {
  const Receipt first = add(owner, "The door is red.");
  const std::string id =
      must(change(propose_client, "UPDATE", first, {{"content", "The door is blue."}})).transaction_id;
  EXPECT_FALSE(must(transactions.get(owner, id)).stale);
  must(change(owner, "UPDATE", first, {{"content", "The door is green."}}));
  EXPECT_TRUE(must(transactions.get(owner, id)).stale);
  EXPECT_EQ(refusal(decisions.approve(owner, id)).code, Code::revision_conflict);
  EXPECT_EQ(record(first.id).content, "The door is green.");
}

TEST_F(Review, ApprovingAFactThatWasSavedMeanwhileLeavesOneRecord) {
  const Receipt proposed = add(propose_client, "The door is red.", {{"tags", {"house"}}});
  const Receipt saved = add(owner, "The door is red.");
  EXPECT_EQ(must(decisions.approve(owner, proposed.transaction_id)).results.at(0).id, saved.id);
  EXPECT_FALSE(stored(proposed.id));
  EXPECT_THAT(record(saved.id).tags, ElementsAre("house"));
}

TEST_F(Review, APauseStopsApprovalButNotRejectionWhichIsFinal) {
  const Receipt proposed = add(propose_client, "The door is red.");
  must(registry->set_paused(true));
  EXPECT_EQ(refusal(decisions.approve(owner, proposed.transaction_id)).code, Code::writes_paused);
  must(decisions.reject(owner, proposed.transaction_id, DecisionRequest{{.reason = "It is blue"}}));
  must(registry->set_paused(false));
  EXPECT_EQ(must(transactions.get(propose_client, proposed.transaction_id)).decision_reason, "It is blue");
  EXPECT_EQ(refusal(decisions.approve(owner, proposed.transaction_id)).code, Code::revision_conflict);
  EXPECT_FALSE(stored(proposed.id));
}

TEST_F(Review, ARejectedProposalIsForgottenAfterItsRetention) {
  const HandEditCommitter hand_edits(reader, writer, *registry, {});
  const Maintenance maintenance(reader, writer, pipeline, hand_edits, *audit);
  const std::string id = add(propose_client, "The door is red.").transaction_id;
  must(decisions.reject(owner, id));
  clock.advance(std::chrono::days(29));
  must(maintenance.enforce({}));
  EXPECT_TRUE(transactions.get(owner, id));
  clock.advance(std::chrono::days(2));
  must(maintenance.enforce({}));
  EXPECT_EQ(refusal(transactions.get(owner, id)).code, Code::not_found);
}

TEST_F(Review, UndoRestoresThePageExactlyAndCanItselfBeUndone) {
  const Receipt first = add(owner, "Lives in Oslo.");
  const auto page = vault_file(first.path);
  const std::string id = must(change(owner, "SUPERSEDE", first, {{"content", "Lives in Rome."}})).transaction_id;
  const std::string old_copy = record(first.id).supersedes;
  must(decisions.undo(owner, id, DecisionRequest{{.dry_run = true}}));
  EXPECT_NE(vault_file(first.path), page);
  const Receipts undo = must(decisions.undo(owner, id));
  EXPECT_EQ(vault_file(first.path), page);
  EXPECT_FALSE(stored(old_copy));
  EXPECT_EQ(refusal(decisions.undo(owner, id)).code, Code::revision_conflict);
  must(decisions.undo(owner, undo.transaction_id));
  EXPECT_EQ(record(first.id).content, "Lives in Rome.");
}

TEST_F(Review, UndoDoesNotOverwriteALaterChange) {
  const Receipt first = add(owner, "The door is red.");
  must(change(owner, "UPDATE", first, {{"content", "The door is blue."}}));
  EXPECT_EQ(refusal(decisions.undo(owner, first.transaction_id)).code, Code::revision_conflict);
  EXPECT_EQ(record(first.id).content, "The door is blue.");
}

TEST_F(Review, ARecordIsArchivedOnlyInFavourOfOneThatHolds) {
  const Receipt leeds = add(owner, "Lives in Leeds."), porto = add(owner, "Moved to Porto.");
  const Receipt hidden = add(owner, "Stays at the clinic.", {{"privacy", "sensitive"}});
  for (const std::string& id : {leeds.id, hidden.id, std::string("missing")}) {
    EXPECT_EQ(refusal(change(write_client, "ARCHIVE", leeds, {{"superseded_by", id}})).code, Code::invalid_request);
  }
  const Receipts proposed = must(change(propose_client, "ARCHIVE", leeds, {{"superseded_by", porto.id}}));
  const Receipts forgotten = must(change(owner, "ARCHIVE", porto));
  EXPECT_EQ(refusal(decisions.approve(owner, proposed.transaction_id)).code, Code::invalid_request);

  // A successor that has been replaced in its turn still leads to the present fact.
  const Receipt restored = must(decisions.undo(owner, forgotten.transaction_id)).results.at(0);
  must(change(owner, "ARCHIVE", restored, {{"superseded_by", add(owner, "Settled in Oslo.").id}}));
  must(decisions.approve(owner, proposed.transaction_id));
  EXPECT_EQ(record(leeds.id).superseded_by, porto.id);
}

TEST_F(Review, AClientSeesOnlyItsOwnTransactions) {
  const Receipt own = add(propose_client, "The door is red."), other = add(write_client, "The roof is flat.");
  EXPECT_THAT(must(transactions.list(propose_client, {})).items,
              ElementsAre(testing::Field(&TransactionSummary::id, own.transaction_id)));
  EXPECT_EQ(refusal(transactions.get(propose_client, other.transaction_id)).code, Code::not_found);
  EXPECT_EQ(must(transactions.list(owner, {})).items.size(), 2);
}

struct Conflicting : MemoryTest {
  std::vector<Conflict> listed() const { return must(conflicts.list(owner, {})).items; }
  Result<Receipts> keep(const std::string& id) const {
    return conflicts.resolve(owner, ResolveRequest{.ids = {older.id, newer.id}, .keep = id});
  }

  std::unique_ptr<ConflictFinder> finder = must(ConflictFinder::open(home.conflicts_db(), reader, *engine));
  Conflicts conflicts{reader, *finder, pipeline};
  Receipt older = add(owner, "The server listens on port 8080."),
          newer = add(owner, "The server listens on port 9090.");
};

TEST_F(Conflicting, KeepingOneRecordArchivesTheOther) {
  EXPECT_EQ(listed().at(0).memories.at(0).record.id, newer.id);
  must(keep(newer.id));
  EXPECT_EQ(record(older.id).status, Status::archived);
  EXPECT_THAT(listed(), IsEmpty());
  EXPECT_EQ(refusal(keep(older.id)).code, Code::revision_conflict);
}

TEST_F(Conflicting, OnlyANewerRecordBecomesTheSuccessor) {
  const Receipts replaced = must(keep(newer.id));
  EXPECT_EQ(record(older.id).superseded_by, newer.id);
  must(Decisions(writer, pipeline, *registry, MergeMode::same).undo(owner, replaced.transaction_id));
  must(keep(older.id));
  EXPECT_EQ(record(newer.id).superseded_by, "");
}

TEST_F(Conflicting, AnOpenRecordDoesNotNameAPrivateSuccessor) {
  newer = add(owner, "The server listens on port 7070.", {{"privacy", "sensitive"}});
  must(keep(newer.id));
  EXPECT_EQ(record(older.id).status, Status::archived);
  EXPECT_EQ(record(older.id).superseded_by, "");
}

TEST_F(Conflicting, KeepingBothEndsTheConflictAndRetiresNeither) {
  ASSERT_EQ(listed().size(), 1);
  must(keep("both"));
  EXPECT_THAT(listed(), IsEmpty());
  EXPECT_EQ(record(older.id).status, Status::current);
  EXPECT_EQ(record(newer.id).status, Status::current);
}

TEST_F(Conflicting, ATextThatTheCallerHasNotSeenIsNotArchived) {
  ASSERT_EQ(listed().size(), 1);
  must(change(write_client, "UPDATE", older, {{"content", "The server listens on port 7070."}}));
  EXPECT_EQ(refusal(keep(newer.id)).code, Code::revision_conflict);
  ASSERT_EQ(listed().size(), 1);
  EXPECT_TRUE(keep(newer.id));
}

TEST_F(Conflicting, AResolutionFollowsTheRulesOfEveryWrite) {
  ResolveRequest request{.ids = {older.id, newer.id}, .keep = newer.id};
  EXPECT_EQ(refusal(conflicts.resolve(read_client, request)).code, Code::forbidden);
  EXPECT_EQ(must(conflicts.resolve(propose_client, request)).status, TransactionStatus::pending);
  request.secret_scan = failed_secret_scan();
  EXPECT_EQ(refusal(conflicts.resolve(owner, request)).code, Code::secret_detected);
  EXPECT_EQ(record(older.id).status, Status::current);
}

}  // namespace
}  // namespace memoor
