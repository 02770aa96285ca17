#include "vault/privacy_ledger.hpp"

#include "helpers/testing.hpp"

namespace memoor::vault {
namespace {

using Evidence = PrivacyLedger::Evidence;

constexpr const char* kPrivateText =
    "The scan on Tuesday showed a small cyst. The doctor wants another look in spring.";

Version version_with(const std::string& id, const std::string& content, Privacy privacy = Privacy::internal) {
  const Record record{.id = id, .content = content, .privacy = privacy};
  return {"domains/" + id + ".md", render_block(record), record};
}

/// A ledger that has been shown one private record, `scan`.
class Ledger : public testing::Test {
 protected:
  Ledger() {
    reopen();
    must(ledger->remember(version_with("scan", kPrivateText, Privacy::sensitive), Evidence::text));
  }
  void reopen() {
    ledger.reset();
    ledger = must(PrivacyLedger::open(folder / "privacy.db", folder.path()));
    ledger->use_policy(std::make_shared<Policy>(), std::make_shared<Policy>());
  }
  Privacy level(const std::string& id, const std::string& content, Evidence evidence = Evidence::text) {
    return must(ledger->kept_level(version_with(id, content), evidence));
  }

  TempFolder folder;
  std::unique_ptr<PrivacyLedger> ledger;
};

TEST_F(Ledger, KnowsARecordByItsIdAfterARestart) {
  must(ledger->commit());
  reopen();
  EXPECT_EQ(level("scan", "Quite another text now.", Evidence::id), Privacy::sensitive);
  EXPECT_EQ(level("tea", "Ann drinks oolong every morning."), Privacy::open);
}

TEST_F(Ledger, KnowsACopyByItsText) {
  EXPECT_EQ(level("copy", kPrivateText), Privacy::sensitive);
  EXPECT_EQ(level("part", "THE DOCTOR wants another look, in spring!"), Privacy::sensitive);
  EXPECT_EQ(level("copy", kPrivateText, Evidence::id), Privacy::open);
}

TEST_F(Ledger, DropsWhatWasRolledBack) {
  ledger->roll_back();
  EXPECT_EQ(must(ledger->level_of("scan")), Privacy::open);
}

TEST_F(Ledger, OpensARecordThatTheOwnerReleases) {
  must(ledger->release(version_with("scan", kPrivateText), Privacy::internal));
  EXPECT_EQ(level("scan", kPrivateText), Privacy::open);
}

TEST_F(Ledger, AssumesTheHighestLevelForAWithdrawalAndFollowsItOnce) {
  must(ledger->close("elsewhere"));
  EXPECT_EQ(must(ledger->level_of("elsewhere")), Privacy::no_upload);
  EXPECT_TRUE(must(ledger->is_new_withdrawal("tx-1", "elsewhere")));
  EXPECT_FALSE(must(ledger->is_new_withdrawal("tx-1", "elsewhere")));
}

TEST_F(Ledger, HoldsNoTextAndForgetsAPurgedRecord) {
  const std::string alias = must(ledger->alias_for("scan"));
  EXPECT_EQ(must(ledger->resolve(alias)), "scan");
  must(ledger->commit());
  reopen();
  const auto bytes = [&] { return must(read_file(folder / "privacy.db")).value(); };
  EXPECT_TRUE(bytes().contains("domains/scan.md"));
  EXPECT_FALSE(bytes().contains("cyst"));

  must(ledger->forget({"scan"}));
  EXPECT_EQ(must(ledger->resolve(alias)), alias);
  EXPECT_EQ(level("copy", kPrivateText), Privacy::open);
  EXPECT_FALSE(bytes().contains("scan"));
}

}  // namespace
}  // namespace memoor::vault
