#include "helpers/memory_fixture.hpp"
#include "memory/write/controls.hpp"

namespace memoor {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr auto kApplied = TransactionStatus::applied, kPending = TransactionStatus::pending;

using Roles = MemoryTest;

TEST_F(Roles, AReaderCannotWriteAndLearnsThatBeforeAnyParseError) {
  EXPECT_EQ(refusal(try_add(read_client, "The door is red.")).code, Code::forbidden);
  EXPECT_EQ(refusal(submit(read_client, {{"nonsense", 1}})).code, Code::forbidden);
}

TEST_F(Roles, AProposalIsNotSavedUntilItIsApproved) {
  const std::string before = head();
  const Receipt receipt = add(propose_client, "The door is red.");
  EXPECT_EQ(receipt.status, kPending);
  EXPECT_THAT(receipt.notes, Contains(HasSubstr("may only propose")));
  EXPECT_FALSE(stored(receipt.id));
  EXPECT_EQ(head(), before);
}

TEST_F(Roles, TheAddRoleAddsAtOnceButItsChangesNeedApproval) {
  const Receipt added = add(add_client, "The door is red.");
  EXPECT_EQ(added.status, kApplied);
  EXPECT_EQ(must(change(add_client, "UPDATE", added, {{"content", "The door is blue."}})).status, kPending);
  EXPECT_EQ(record(added.id).content, "The door is red.");
  EXPECT_EQ(must(change(write_client, "UPDATE", added, {{"content", "The door is blue."}})).status, kApplied);
}

TEST_F(Roles, ThePolicyHoldsAClientsWeightyWritesButNotTheOwners) {
  int number = 0;
  for (const Json& fields : {Json{{"pinned", true}}, Json{{"confidence", "verified"}}, Json{{"privacy", "sensitive"}},
                             Json{{"domain", "decisions"}}}) {
    SCOPED_TRACE(fields.dump());
    EXPECT_EQ(add(write_client, "Claim " + std::to_string(++number), fields).status, kPending);
    EXPECT_EQ(add(owner, "Claim " + std::to_string(++number), fields).status, kApplied);
  }
}

TEST_F(Roles, OneItemThatNeedsApprovalHoldsTheWholeList) {
  const Json items = Json::array({{{"content", "The door is red."}}, {{"content", "Be brief."}, {"pinned", true}}});
  const Receipts receipts = must(submit(write_client, {{"memories", items}}, {.form = Form::batch}));
  EXPECT_EQ(receipts.status, kPending);
  EXPECT_FALSE(stored(receipts.results.at(0).id));
}

TEST_F(Roles, AClientWritesOnlyInsideItsLimitsWhichAreAlsoItsDefaults) {
  access::Client limited = write_client;
  limited.user = "ann";
  limited.scopes = {"project:atlas"};
  limited.domains = {"work"};
  const Record saved = record(add(limited, "The build takes a minute.").id);
  EXPECT_EQ(std::tie(saved.user_id, saved.scope, saved.domain), std::tuple("ann", "project:atlas", "work"));
  for (const Json& fields : {Json{{"user_id", "bob"}}, Json{{"scope", "global"}}, Json{{"domain", "home"}}}) {
    EXPECT_EQ(refusal(try_add(limited, "The door is red.", fields)).code, Code::forbidden) << fields.dump();
  }
  EXPECT_EQ(refusal(change(limited, "ARCHIVE", add(owner, "The roof is flat."))).code, Code::not_found);
}

using Repeats = MemoryTest;

TEST_F(Repeats, TheSameWordsAreADuplicateAndMakeNoCommit) {
  const Receipt first = add(write_client, "The door is red.");
  clock.advance(std::chrono::days(30));
  const Receipt second = add(write_client, "the door is  RED");
  EXPECT_EQ(second.outcome, Outcome::duplicate);
  EXPECT_EQ(second.id, first.id);
  EXPECT_EQ(head(), first.revision);
}

TEST_F(Repeats, AnEventIsOneOccasionOnlyWithinAnHour) {
  const Receipt first = add(write_client, "Took my pills");
  clock.advance(1h);
  EXPECT_EQ(add(write_client, "Took my pills").id, first.id);
  clock.advance(1s);
  EXPECT_EQ(add(write_client, "Took my pills").outcome, Outcome::added);
}

TEST_F(Repeats, ARepeatAddsDetailsAndLowersNothing) {
  const Receipt first = add(write_client, "The door is red.", {{"tags", {"house"}}, {"importance", 0.9}});
  const Receipt second = add(write_client, "The door is red.", {{"tags", {"paint"}}, {"importance", 0.1}});
  EXPECT_EQ(second.outcome, Outcome::updated);
  EXPECT_THAT(record(first.id).tags, ElementsAre("house", "paint"));
  EXPECT_EQ(record(first.id).importance, 0.9);
}

TEST_F(Repeats, AnotherUserProjectOrSubjectMakesAnotherFact) {
  add(write_client, "Likes green tea.");
  for (const Json& fields : {Json{{"user_id", "bob"}}, Json{{"scope", "project:atlas"}}, Json{{"title", "Ann"}}}) {
    EXPECT_EQ(add(write_client, "Likes green tea.", fields).outcome, Outcome::added) << fields.dump();
  }
}

TEST_F(Repeats, AContradictionIsReportedAndBothRecordsStay) {
  const Receipt first = add(write_client, "The server listens on port 8080.");
  const Receipt second = add(write_client, "The server listens on port 9090.");
  EXPECT_EQ(second.outcome, Outcome::added);
  EXPECT_EQ(second.related.at(0).id, first.id);
  EXPECT_TRUE(second.related.at(0).conflict);
  EXPECT_EQ(record(first.id).status, Status::current);
}

TEST_F(Repeats, OnSimilarSupersedeReplacesAContradictedRecordUnlessItIsPinned) {
  const Json supersede = {{"on_similar", "supersede"}};
  const Receipt plain = add(owner, "The server listens on port 8080.");
  EXPECT_EQ(add(owner, "The server listens on port 9090.", supersede).id, plain.id);
  add(owner, "The rent is 900 euros.", {{"pinned", true}});
  EXPECT_EQ(add(owner, "The rent is 950 euros.", supersede).outcome, Outcome::added);
}

using Changes = MemoryTest;

TEST_F(Changes, SupersedingKeepsTheIdAndRetiresTheOldTextUnderADatedOne) {
  const Receipt first = add(write_client, "Lives in Oslo.");
  const Instant recorded = clock.now();
  clock.advance(std::chrono::days(3));
  must(change(write_client, "SUPERSEDE", first, {{"content", "Lives in Rome."}}));
  const Record current = record(first.id), old = record(current.supersedes);
  EXPECT_EQ(current.content, "Lives in Rome.");
  EXPECT_EQ(old.id, first.id + "-" + format_date(recorded));
  EXPECT_EQ(old.content, "Lives in Oslo.");
  EXPECT_EQ(old.status, Status::superseded);
  EXPECT_EQ(old.superseded_by, first.id);
  EXPECT_EQ(old.superseded_at, Timestamp{clock.now()});
}

TEST_F(Changes, AStaleRevisionIsRefusedWithTheCurrentRecord) {
  const Receipt first = add(write_client, "The door is red.");
  add(write_client, "A write to another record does not make the revision stale.");
  must(change(write_client, "UPDATE", first, {{"content", "The door is blue."}}));
  const Error error = refusal(change(write_client, "UPDATE", first, {{"content", "The door is green."}}));
  EXPECT_EQ(error.code, Code::revision_conflict);
  EXPECT_EQ(std::any_cast<Memory>(error.attachment).record.content, "The door is blue.");
}

TEST_F(Changes, AnEditByHandMakesARevisionStale) {
  const Receipt first = add(write_client, "The door is red.");
  std::string page = vault_file(first.path).value();
  edit_by_hand(first.path, page.replace(page.rfind("red"), 3, "black"));
  EXPECT_EQ(refusal(change(write_client, "ARCHIVE", first)).code, Code::revision_conflict);
  EXPECT_EQ(record(first.id).content, "The door is black.");
}

TEST_F(Changes, AListIsSavedWholeOrNotAtAll) {
  const Json twice = Json::array({{{"id", "door"}, {"content", "Red."}}, {{"id", "door"}, {"content", "Wide."}}});
  const Error error = refusal(submit(write_client, {{"memories", twice}}, {.form = Form::batch}));
  EXPECT_EQ(error.code, Code::already_exists);
  EXPECT_THAT(error.message, HasSubstr("Item 2 of 2"));
  EXPECT_FALSE(stored("door"));
}

using Requests = MemoryTest;

TEST_F(Requests, AKeyGivesARetryTheFirstAnswerAndBelongsToOneClientAndRequest) {
  const Json none = Json::object();
  const Receipts first = must(try_add(write_client, "Took my pills", none, "key-1"));
  clock.advance(24h);
  const Receipts retry = must(try_add(write_client, "Took my pills", none, "key-1"));
  EXPECT_EQ(retry.results.at(0).id, first.results.at(0).id);
  EXPECT_EQ(head(), first.revision);
  EXPECT_EQ(refusal(try_add(write_client, "The door is red.", none, "key-1")).code, Code::idempotency_conflict);
  EXPECT_NE(must(try_add(add_client, "The door is red.", none, "key-1")).transaction_id, first.transaction_id);
}

TEST_F(Requests, ADryRunShowsTheDiffAndUsesUpNothing) {
  const std::string before = head();
  const Receipts preview = must(try_add(write_client, "The door is red.", {{"dry_run", true}}, "key-1"));
  EXPECT_EQ(preview.status, TransactionStatus::preview);
  EXPECT_THAT(preview.results.at(0).diff, HasSubstr("+The door is red."));
  EXPECT_EQ(head(), before);
  EXPECT_EQ(must(try_add(write_client, "The roof is flat.", Json::object(), "key-1")).status, kApplied);
}

TEST_F(Requests, ASecretIsRefusedInEveryPartOfAWriteEvenFromTheOwner) {
  const Receipt first = add(owner, "The door is red.");
  for (const auto& result :
       {try_add(owner, "Use " + kSecret), try_add(owner, "Text.", {{"title", kSecret}}),
        try_add(owner, "Text.", {{"reason", kSecret}}), try_add(owner, "Text.", Json::object(), kSecret),
        change(owner, "UPDATE", first, {{"content", kSecret}}),
        change(owner, "SUPERSEDE", first, {{"content", kSecret}}),
        change(owner, "ARCHIVE", first, {{"reason", kSecret}})}) {
    EXPECT_EQ(refusal(result).code, Code::secret_detected);
    EXPECT_FALSE(refusal(result).message.contains(kSecret));
  }
  EXPECT_EQ(head(), first.revision);
}

TEST_F(Requests, APauseStopsNewWritesButNotRetriesOrDryRuns) {
  const Controls controls(writer, *engine, *registry, *audit, false);
  must(try_add(owner, "The door is red.", Json::object(), "key-1"));
  EXPECT_EQ(refusal(controls.set_paused(write_client, true)).code, Code::forbidden);
  must(controls.set_paused(owner, true));
  EXPECT_EQ(refusal(try_add(owner, "The roof is flat.")).code, Code::writes_paused);
  EXPECT_TRUE(try_add(owner, "The door is red.", Json::object(), "key-1"));
  EXPECT_TRUE(try_add(owner, "The roof is flat.", {{"dry_run", true}}));
  must(controls.set_paused(owner, false));
  EXPECT_EQ(add(owner, "The roof is flat.").status, kApplied);
}

TEST_F(Requests, EveryAttemptIsAuditedAndNoSecretIs) {
  const Receipt first = add(write_client, "The door is red.");
  add(write_client, "The door is red.");
  const Receipt proposed = add(propose_client, "The roof is flat.");
  refusal(change(read_client, "ARCHIVE", first));
  refusal(change(write_client, "ARCHIVE", {.id = kSecret, .revision = first.revision}));
  std::vector<std::string> lines;
  for (const access::Attempt& one :
       must(audit->find(owner, access::AuditLog::Search{.limit = 10})) | std::views::reverse) {
    lines.push_back(std::format("{} {} {} {}", one.caller, one.operation, one.result, one.target));
    EXPECT_EQ(one.time, clock.now());
  }
  EXPECT_THAT(lines, ElementsAre("write-client ADD applied " + first.id, "write-client ADD duplicate " + first.id,
                                 "propose-client ADD pending " + proposed.id,
                                 "read-client ARCHIVE forbidden " + first.id, "write-client ARCHIVE secret_detected "));
}

using PrivateRecords = MemoryTest;

TEST_F(PrivateRecords, GoToThePrivateStoreAndDoNotExistForClients) {
  const std::string before = head();
  const Receipt receipt = add(owner, "Sees a doctor on Mondays.", {{"privacy", "sensitive"}});
  EXPECT_EQ(stored(receipt.id).value().repo, vault::RepoId::private_store);
  EXPECT_FALSE(vault_file(receipt.path));
  EXPECT_EQ(head(), before);
  EXPECT_EQ(refusal(change(write_client, "ARCHIVE", receipt)).code, Code::not_found);
  const Receipt guess = add(write_client, "Sees a doctor on Mondays.");
  EXPECT_EQ(guess.outcome, Outcome::added);
  EXPECT_THAT(guess.related, IsEmpty());
}

TEST_F(PrivateRecords, ARecordThatBecomesPrivateLeavesTheVaultWithItsOldVersions) {
  const Receipt first = add(owner, "Lives in Oslo.");
  const Receipt second = must(change(owner, "SUPERSEDE", first, {{"content", "Lives in Rome."}})).results.at(0);
  EXPECT_TRUE(must(change(owner, "UPDATE", second, {{"privacy", "sensitive"}})).results.at(0).left_in_history);
  EXPECT_FALSE(vault_file(first.path));
  EXPECT_EQ(stored(first.id).value().repo, vault::RepoId::private_store);
  EXPECT_EQ(stored(record(first.id).supersedes).value().repo, vault::RepoId::private_store);
}

TEST_F(PrivateRecords, TheVaultNamesThemOnlyByAnAlias) {
  add(owner, "Sees a doctor on Mondays.", {{"id", "doctor-visits"}, {"privacy", "sensitive"}});
  const Receipt open =
      add(owner, "Is busy on Mondays.", {{"depends_on", {"doctor-visits"}}, {"source", "doctor-visits"}});
  EXPECT_THAT(record(open.id).depends_on, ElementsAre("doctor-visits"));
  EXPECT_FALSE(vault_file(open.path).value().contains("doctor-visits"));
  const auto view = must(reader.snapshot());
  const auto body = must(view->history().body(must(view->history().transaction(open.transaction_id)).value()));
  EXPECT_THAT(body.metadata.steps.at(0).source, testing::StartsWith(vault::PrivacyLedger::kAliasPrefix));
}

TEST_F(PrivateRecords, CannotShareARequestWithOthers) {
  const Json items =
      Json::array({{{"content", "The door is red."}}, {{"content", "Is ill."}, {"privacy", "sensitive"}}});
  EXPECT_THAT(refusal(submit(owner, {{"memories", items}}, {.form = Form::batch})).message,
              HasSubstr("private records"));
}

/// A base class, so that the disk exists before the vault and outlives it.
struct WithFullDisk {
  struct : vault::Disk {
    std::atomic<bool> is_full = false;
    Result<> store_objects(git::Repository& repository) override {
      if (is_full) return fail(Code::storage_failed, "The disk is full.");
      return Disk::store_objects(repository);
    }
  } disk;
};

struct FullDisk : WithFullDisk, MemoryTest {
  FullDisk() : MemoryTest(disk) {}
};

TEST_F(FullDisk, AFailedWriteLeavesNothingAndItsKeyCanBeUsedAgain) {
  const std::string before = head();
  disk.is_full = true;
  EXPECT_EQ(refusal(try_add(owner, "The door is red.", {{"id", "door"}}, "key-1")).code, Code::storage_failed);
  EXPECT_FALSE(stored("door"));
  EXPECT_EQ(head(), before);
  EXPECT_EQ(must(audit->find(owner, access::AuditLog::Search{.limit = 1})).at(0).result, "storage_failed");
  disk.is_full = false;
  EXPECT_EQ(must(try_add(owner, "The door is red.", {{"id", "door"}}, "key-1")).results.at(0).outcome, Outcome::added);
  EXPECT_TRUE(stored("door"));
}

}  // namespace
}  // namespace memoor
