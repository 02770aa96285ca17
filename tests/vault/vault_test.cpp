#include "vault/fixture.hpp"

namespace memoor::vault {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string kTeaPage = "domains/food/tea.md";
constexpr const char* kDiary = "The scan on Tuesday showed a small cyst. The doctor wants another look in spring.\n";

TEST(Vault, ShowsAStagedCommitOnlyToTheWriterUntilItIsPublished) {
  TestVault vault;
  const std::string page = page_of("tea", "Ann drinks oolong.");
  const git::Id commit = must(vault->group().commit(write_of("tx-1", "tea", kTeaPage, page)));
  EXPECT_TRUE(must(vault->view().find("tea")));
  EXPECT_FALSE(vault.find("tea"));
  EXPECT_FALSE(vault.file(kTeaPage));

  vault.finish_group();
  EXPECT_EQ(vault.file(kTeaPage), page);
  EXPECT_EQ(vault.run_git({"rev-parse", "HEAD"}), commit + "\n");
  EXPECT_EQ(vault.run_git({"status", "--porcelain"}), "");
  EXPECT_EQ(must(vault->view().history().provenance(vault.find("tea").value())).revision, commit);
  EXPECT_EQ(vault.records_reported(), 1U);
}

TEST(Vault, DiscardsAGroupThatWasNotPublished) {
  TestVault vault;
  must(vault->group().commit(write_of("tx-1", "tea", kTeaPage, page_of("tea", "Ann drinks oolong."))));
  vault.refresh();
  vault.finish_group();
  EXPECT_FALSE(must(vault->view().find("tea")));
  EXPECT_FALSE(must(vault->view().history().transaction("tx-1")));
  EXPECT_FALSE(vault.file(kTeaPage));
}

TEST(Vault, LeavesOutProseThatWasSavedAsARecord) {
  TestVault vault;
  const std::string prose = "Ann likes tea.", copy = kTeaPage + "-" + text_key(prose).substr(0, 8);
  const std::string page = prose + "\n\n" + page_of("tea", "Ann drinks oolong.");
  vault.save(write_of("tx-1", copy, "domains/food/ann.md", page_of(copy, prose)));
  vault.save(write_of("tx-2", "tea", kTeaPage, page));
  EXPECT_FALSE(vault.find(kTeaPage));
  vault.edit_by_hand(kTeaPage, "Bob too. " + page);
  vault.refresh();
  EXPECT_TRUE(vault.find(kTeaPage));
}

TEST(Vault, KeepsASnapshotAsItWas) {
  TestVault vault;
  vault.save(write_of("tx-1", "tea", kTeaPage, page_of("tea", "Ann drinks oolong.")));
  const Snapshot snapshot = must(vault->read());
  ASSERT_TRUE(must(snapshot->find("tea")));
  vault.save(write_of("tx-2", "tea", kTeaPage, page_of("tea", "Ann drinks sencha.")));
  EXPECT_EQ(must(snapshot->find("tea")).value().record.content, "Ann drinks oolong.");
  EXPECT_EQ(must(vault->view().history().past_versions("tea", 10)).size(), 2U);
}

TEST(Vault, KeepsAProposalOffTheBranch) {
  TestVault vault;
  const PendingCommit proposal = write_of("tx-1", "tea", kTeaPage, page_of("tea", "Ann drinks oolong."));
  must(vault->group().propose(proposal));
  vault.finish_group();
  EXPECT_FALSE(vault.file(kTeaPage));
  EXPECT_EQ(must(vault->view().proposals_for("tea")).size(), 1U);

  must(vault->group().reject(must(vault->view().history().transaction("tx-1")).value(), proposal.metadata));
  vault.finish_group();
  EXPECT_EQ(must(vault->view().history().transaction("tx-1")).value().state, TransactionState::rejected);
  EXPECT_TRUE(must(vault->view().proposals_for("tea")).empty());
  EXPECT_EQ(vault.run_git({"branch", "--list", "memoor/*"}), "");
}

TEST(Vault, NoticesAndCommitsAnEditByHand) {
  TestVault vault;
  vault.save(write_of("tx-1", "tea", kTeaPage, page_of("tea", "Ann drinks oolong.")));
  const auto before = vault.find("tea");
  vault.edit_by_hand(kTeaPage, page_of("tea", "Ann drinks green tea."));
  EXPECT_EQ(must(must(vault->read())->check_against_file(before)).value().record.content, "Ann drinks green tea.");

  vault.refresh();
  EXPECT_FALSE(must(vault->view().history().provenance(vault.find("tea").value())).committed);
  EXPECT_TRUE(must(vault->view().waiting_edits()));
  EXPECT_EQ(must(vault->group().commit_hand_edits(Instant::max(), "")), kTeaPage);
  vault.finish_group();
  EXPECT_THAT(vault.run_git({"show", "HEAD:" + kTeaPage}), HasSubstr("green tea"));
  EXPECT_FALSE(must(vault->view().waiting_edits()));
}

TEST(Vault, CommitsAnEditByHandBeforeAWriteReplacesIt) {
  TestVault vault;
  vault.edit_by_hand(kTeaPage, page_of("tea", "Written by hand."));
  vault.refresh();
  vault.save(write_of("tx-1", "tea", kTeaPage, page_of("tea", "Written by a client.")));
  EXPECT_THAT(vault.run_git({"show", "HEAD~:" + kTeaPage}), HasSubstr("Written by hand."));
}

TEST(Vault, KeepsAPrivateEditOutOfGit) {
  TestVault vault;
  vault.edit_by_hand(kTeaPage, page_of("tea", kDiary, Privacy::sensitive));
  vault.refresh();
  EXPECT_EQ(must(vault->group().commit_hand_edits(Instant::max(), "")), std::nullopt);
  EXPECT_EQ(refusal(vault->group().check(write_of("tx-1", "tea", kTeaPage, page_of("tea", "Open.")))).code,
            Code::forbidden);
  vault.finish_group();
  EXPECT_THAT(vault.run_git({"log", "--all", "-p"}), Not(HasSubstr("cyst")));
}

TEST(Vault, KeepsARecordClosedUntilTheOwnerOpensIt) {
  TestVault vault;
  vault.edit_by_hand(kTeaPage, page_of("tea", "The scan showed a small cyst.", Privacy::sensitive));
  vault.refresh();
  vault.edit_by_hand(kTeaPage, page_of("tea", "The scan showed a small cyst."));
  vault.restart();
  const std::vector closed = must(vault->view().kept_closed());
  ASSERT_EQ(closed.size(), 1U);
  EXPECT_EQ(closed.front().record.privacy, Privacy::sensitive);

  must(vault->release({}, closed));
  vault.finish_group();
  EXPECT_EQ(vault.find("tea").value().record.privacy, Privacy::internal);
}

TEST(Vault, FindsRecordsByTheirLinks) {
  TestVault vault;
  vault.edit_by_hand(kTeaPage, page_of("tea", "Ann drinks oolong."));
  vault.edit_by_hand("domains/food/cake.md", page_of("cake", "It goes well with [[tea]]."));
  vault.refresh();
  const StoredRecord tea = vault.find("tea").value();
  const auto all = [](auto&&...) { return true; };
  LinkIndex& links = vault->view().links();
  EXPECT_EQ(must(links.keys_named("tea", all, 5)), std::vector{tea.key});
  EXPECT_EQ(must(links.keys_referring_to(tea, ReferenceKind::any, all, 5)),
            std::vector{vault.find("cake").value().key});
  EXPECT_TRUE(must(links.keys_referring_to(tea, ReferenceKind::field, all, 5)).empty());
  EXPECT_EQ(must(vault->view().find_by_digest(digest_of("tea"))).value().key, tea.key);
}

}  // namespace
}  // namespace memoor::vault
