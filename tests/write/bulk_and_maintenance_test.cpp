#include "helpers/memory_fixture.hpp"
#include "memory/write/bulk_writes.hpp"
#include "memory/write/maintenance.hpp"

namespace memoor {
namespace {

using namespace std::chrono_literals;

struct Bulk : MemoryTest {
  BulkWrites bulk{pipeline};
};

TEST_F(Bulk, ArchivingTakesWhatMatchesAndPinnedRecordsOnlyOnRequest) {
  const Receipt tagged = add(owner, "The door is red.", {{"tags", {"Old"}}}), other = add(owner, "The roof is flat.");
  const Receipt pinned = add(owner, "Be brief.", {{"tags", {"old"}}, {"pinned", true}});
  ArchiveRequest request{.tag = "old"};
  must(bulk.archive_matching(write_client, request));
  EXPECT_EQ(record(tagged.id).status, Status::archived);
  EXPECT_EQ(record(pinned.id).status, Status::current);
  request.include_pinned = true;
  must(bulk.archive_matching(owner, request));
  EXPECT_EQ(record(pinned.id).status, Status::archived);
  EXPECT_EQ(record(other.id).status, Status::current);
}

TEST_F(Bulk, ItNeedsTheWriteRoleAFilterAndNoSecret) {
  ArchiveRequest archive{.tag = "old"};
  ScopeMergeRequest merge{.from = "project:a", .into = "project:b"};
  EXPECT_EQ(refusal(bulk.archive_matching(add_client, archive)).code, Code::forbidden);
  EXPECT_EQ(refusal(bulk.merge_scopes(add_client, merge)).code, Code::forbidden);
  EXPECT_EQ(refusal(bulk.archive_matching(owner, ArchiveRequest{.include_pinned = true})).code, Code::invalid_request);
  archive.secret_scan = merge.secret_scan = failed_secret_scan();
  EXPECT_EQ(refusal(bulk.archive_matching(owner, archive)).code, Code::secret_detected);
  EXPECT_EQ(refusal(bulk.merge_scopes(owner, merge)).code, Code::secret_detected);
}

TEST_F(Bulk, MergingScopesMovesRetiredRecordsTooButNotHiddenOnes) {
  const Json in_a = {{"scope", "project:a"}};
  const Receipt live = add(owner, "The door is red.", in_a), retired = add(owner, "The roof is flat.", in_a);
  const Receipt hidden = add(owner, "Is ill.", {{"scope", "project:a"}, {"privacy", "sensitive"}});
  must(change(owner, "ARCHIVE", retired));
  must(bulk.merge_scopes(write_client, ScopeMergeRequest{.from = "project:a", .into = "project:b"}));
  EXPECT_EQ(record(live.id).scope, "project:b");
  EXPECT_EQ(record(retired.id).scope, "project:b");
  EXPECT_EQ(record(hidden.id).scope, "project:a");
}

struct Upkeep : MemoryTest {
  HandEditCommitter hand_edits{reader, writer, *registry, {}};
  Maintenance maintenance{reader, writer, pipeline, hand_edits, *audit};
};

TEST_F(Upkeep, ARecordIsArchivedOnceItExpiresUnlessItIsPinned) {
  const Receipt brief = add(owner, "The lift is broken.", {{"ttl", "1d"}});
  const Receipt pinned = add(owner, "Be brief.", {{"ttl", "1d"}, {"pinned", true}});
  clock.advance(24h - 1s);
  must(maintenance.archive_expired());
  EXPECT_EQ(record(brief.id).status, Status::current);
  clock.advance(2s);
  must(maintenance.archive_expired());
  EXPECT_EQ(record(brief.id).status, Status::archived);
  EXPECT_EQ(record(pinned.id).status, Status::current);
}

TEST_F(Upkeep, RetentionRemovesOnlyOldSessionNotesAndOldAuditLines) {
  const Json session = {{"domain", "sessions"}};
  const Receipt old = add(owner, "Talked about doors.", session), fact = add(owner, "The roof is flat.");
  clock.advance(std::chrono::days(8));
  const Receipt recent = add(owner, "Talked about windows.", session);
  must(maintenance.enforce({.sessions = std::chrono::days(7), .audit = std::chrono::days(7)}));
  EXPECT_FALSE(stored(old.id));
  EXPECT_TRUE(stored(fact.id));
  EXPECT_TRUE(stored(recent.id));
  EXPECT_TRUE(must(audit->find(owner, access::AuditLog::Search{.target = fact.id, .limit = 1})).empty());
  EXPECT_FALSE(must(audit->find(owner, access::AuditLog::Search{.target = recent.id, .limit = 1})).empty());
}

TEST_F(Upkeep, AnEditByHandIsCommittedOnceItIsQuietAndNotDuringAPause) {
  const std::string before = head();
  edit_by_hand("notes/door.md", "The door is red.\n");
  must(hand_edits.commit_quiet());
  EXPECT_EQ(head(), before);
  clock.advance(10min);
  must(registry->set_paused(true));
  must(hand_edits.commit_quiet());
  EXPECT_EQ(head(), before);
  must(registry->set_paused(false));
  must(hand_edits.commit_quiet());
  EXPECT_NE(head(), before);
}

}  // namespace
}  // namespace memoor
