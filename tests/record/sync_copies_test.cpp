#include "helpers/testing.hpp"
#include "record/layout.hpp"

namespace memoor {
namespace {

TEST(SyncCopies, AreKnownByTheirNames) {
  for (const char* path :
       {"Me/Health (conflicted copy 2026-12-29).md", "Me/Health (Ann's conflicted copy 2026-12-29 (1)).md",
        "Me/Health（小王的冲突副本 2026-12-29）.md", "Me/Health.sync-conflict-20261229-101500-ABCDEF1.md",
        "Me/Health (conflict 2026-12-30 10-11-12).md", "Me/Health-冲突-电脑A_Win10.md",
        "Me/Health_conflict-20261229-101500.md", "Me/Health-DESKTOP-4F7K2QA.md",
        "Me (conflicted copy 2026-12-29)/Health.md"}) {
    EXPECT_TRUE(is_sync_copy(path)) << path;
    EXPECT_EQ(original_of(path), "Me/Health.md") << path;
  }
}

TEST(SyncCopies, AreOnlySuspectedWherePeopleUseTheSameNames) {
  for (const char* path : {"Health 2.md", "Health (1).md", "Health copy.md", "Health - 副本.md"}) {
    EXPECT_FALSE(is_sync_copy(path)) << path;
    EXPECT_EQ(original_of(path), "Health.md") << path;
  }
  for (const char* path :
       {"Conflict resolution.md", "Notes (on conflict).md", "巴以冲突.md", "会议-冲突-处理.md", "Plans 2026.md"}) {
    EXPECT_EQ(original_of(path), std::nullopt) << path;
  }
}

}  // namespace
}  // namespace memoor
