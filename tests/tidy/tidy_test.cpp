#include "tidy/tidy.hpp"

#include "helpers/memory_fixture.hpp"

namespace memoor::tidy {
namespace {

using testing::IsEmpty;

struct TidyTest : MemoryTest {
  std::vector<Finding> run() { return must(tidy.run(owner, {})).page.items; }

  Decisions decisions{writer, pipeline, *registry, MergeMode::same};
  TidyStore store{home.tidy_db()};
  TranscriptQueue queue{{}, clock};
  Drafter drafter{reader, recaller, writes, *registry, store, queue, {}};
  Tidy tidy{reader, writer, *engine, writes, decisions, *audit, store, drafter, {}};
};

TEST_F(TidyTest, ArchivesAnExpiredRecordOnlyWhenApplied) {
  const std::string id = add(owner, "The lift is out of order.", {{"ttl", "1d"}}).id;
  EXPECT_THAT(run(), IsEmpty());
  clock.advance(std::chrono::days(2));
  const Finding finding = run().at(0);
  EXPECT_EQ(finding.kind, FindingKind::expired);
  must(tidy.apply(owner, finding.id, ApplyRequest{.dry_run = true}));
  EXPECT_EQ(record(id).status, Status::current);
  must(tidy.apply(owner, finding.id, {}));
  EXPECT_EQ(record(id).status, Status::archived);
}

TEST_F(TidyTest, RejectsAnOldProposal) {
  add(propose_client, "The lift is out of order.");
  clock.advance(std::chrono::days(15));
  EXPECT_EQ(must(tidy.apply(owner, run().at(0).id, {})).status, TransactionStatus::rejected);
}

TEST_F(TidyTest, NeverListsADismissedFindingAgain) {
  add(owner, "The lift is out of order.", {{"ttl", "1d"}});
  clock.advance(std::chrono::days(2));
  must(tidy.dismiss(owner, run().at(0).id));
  EXPECT_THAT(run(), IsEmpty());
}

TEST_F(TidyTest, ChecksTheRoleBeforeTheRequest) {
  EXPECT_EQ(refusal(tidy.list(write_client, fail(Code::invalid_request, "Wrong."))).code, Code::forbidden);
}

}  // namespace
}  // namespace memoor::tidy
