// Writes on a disk that fails, or while the user saves the same file.

#include "vault/fixture.hpp"

namespace memoor::vault {
namespace {

/// Calls `before_step` with the name of each step, and skips the step if that fails.
class HookedDisk : public Disk {
 public:
  std::function<Result<>(std::string_view step)> before_step = [](std::string_view) { return Result<>(); };

  Result<> store_objects(git::Repository& repository) override {
    TRY(before_step("objects"));
    return Disk::store_objects(repository);
  }
  Result<> move_reference(git::Repository& repository, const std::string& name, const git::Id& from,
                          const git::Id& to) override {
    TRY(before_step("branch"));
    return Disk::move_reference(repository, name, from, to);
  }
  Result<> replace_file(const git::WorkTree& tree, const std::string& path, const git::Bytes& expected,
                        const git::Bytes& bytes, Sync sync) override {
    TRY(before_step(path));
    return Disk::replace_file(tree, path, expected, bytes, sync);
  }
  Result<> update_index(const Path& index, const Path& top,
                        const std::map<std::string, git::IndexEntry>& entries) override {
    TRY(before_step("index"));
    return Disk::update_index(index, top, entries);
  }
  Result<> sync_files(const Path& top, const std::set<std::string>& paths) override {
    TRY(before_step("sync"));
    return Disk::sync_files(top, paths);
  }
  Result<> sync_path(const Path& path) override {
    TRY(before_step("sync of .git"));
    return Disk::sync_path(path);
  }
};

const std::string kFirst = "domains/a.md", kSecond = "domains/b.md";

/// Changes two pages in one transaction.
PendingCommit write_both(const std::string& transaction, const std::string& content) {
  PendingCommit pending = write_of(transaction, "a", kFirst, page_of("a", content));
  pending.files.push_back({kSecond, page_of("b", content)});
  return pending;
}

/// The parameter says whether the disk stays broken, so that the write cannot be reverted either.
class FailingDisk : public testing::TestWithParam<bool> {};

TEST_P(FailingDisk, LeavesAllOfAWriteOrNoneAtEachStep) {
  HookedDisk disk;
  TestVault vault(disk);
  std::string content = "Version 0.";
  vault.save(write_both("tx-0", content));
  std::set<std::string> failed_steps;
  for (int failing = 1;; ++failing) {
    SCOPED_TRACE(failing);
    int steps = 0;
    disk.before_step = [&](std::string_view step) -> Result<> {
      ++steps;
      if (steps < failing || (steps > failing && !GetParam())) return {};
      failed_steps.emplace(step);
      return fail(Code::storage_failed, "The disk is full.");
    };
    const std::string transaction = "tx-" + std::to_string(failing), next = "Version " + transaction + ".";
    must(vault->group().commit(write_both(transaction, next)));
    const bool was_acknowledged = vault->publish().has_value();
    const bool was_settled = was_acknowledged && vault->settle().has_value();

    disk = HookedDisk();
    vault.restart(disk);
    const bool is_saved = must(vault->view().history().transaction(transaction)).has_value();
    EXPECT_TRUE(is_saved || !was_acknowledged);
    EXPECT_TRUE(is_saved == was_acknowledged || GetParam());
    if (is_saved) content = next;
    EXPECT_EQ(vault.file(kFirst), page_of("a", content));
    EXPECT_EQ(vault.file(kSecond), page_of("b", content));
    EXPECT_EQ(vault.find("b").value().record.content, content);
    EXPECT_EQ(vault.run_git({"status", "--porcelain"}), "");
    EXPECT_FALSE(vault.file(".git/index.lock"));
    if (was_settled) break;
  }
  EXPECT_THAT(failed_steps,
              testing::IsSupersetOf<std::string>({"objects", "branch", kFirst, kSecond, "index", "sync"}));
}

INSTANTIATE_TEST_SUITE_P(Store, FailingDisk, testing::Bool());

TEST(Store, RestoresAnEmptiedFileAfterAPowerCutButKeepsAnEdit) {
  TestVault vault;
  must(vault->group().commit(write_both("tx-1", "Saved.")));
  must(vault->publish());
  vault.edit_by_hand(kFirst, "");
  vault.edit_by_hand(kSecond, page_of("b", "Edited after the crash."));
  vault.restart();
  EXPECT_EQ(vault.file(kFirst), page_of("a", "Saved."));
  EXPECT_EQ(vault.file(kSecond), page_of("b", "Edited after the crash."));
}

std::string two_records(const std::string& first, const std::string& second) {
  return append_block(page_of("a", first), render_block({.id = "b", .content = second, .source = "test"}));
}

/// Changes record `a`, while the user saves this text just before the file is replaced.
Result<> write_during_save(TestVault& vault, HookedDisk& disk, const std::string& saved) {
  vault.save(write_of("tx-1", "a", kFirst, two_records("Old a.", "Old b.")));
  disk.before_step = [&vault, saved, done = false](std::string_view step) mutable {
    if (step == kFirst && !std::exchange(done, true)) vault.edit_by_hand(kFirst, saved);
    return Result<>();
  };
  must(vault->group().commit(write_of("tx-2", "a", kFirst, two_records("New a.", "Old b."))));
  return vault->publish();
}

TEST(Store, MergesASaveOfAnotherRecordInTheSamePage) {
  HookedDisk disk;
  TestVault vault(disk);
  must(write_during_save(vault, disk, two_records("Old a.", "Saved b.")));
  EXPECT_EQ(vault.file(kFirst), two_records("New a.", "Saved b."));
  EXPECT_EQ(vault.run_git({"show", "HEAD:" + kFirst}), two_records("New a.", "Old b."));
}

TEST(Store, GivesWayToASaveOfTheSameRecord) {
  HookedDisk disk;
  TestVault vault(disk);
  EXPECT_EQ(refusal(write_during_save(vault, disk, two_records("Saved a.", "Old b."))).code, Code::revision_conflict);
  EXPECT_EQ(vault.file(kFirst), two_records("Saved a.", "Old b."));
  EXPECT_EQ(vault.run_git({"show", "HEAD:" + kFirst}), two_records("Old a.", "Old b."));
}

TEST(Store, RefusesASecondOwner) {
  TestVault vault;
  EXPECT_EQ(refusal(Store::open(vault->folder())).code, Code::already_exists);
}

}  // namespace
}  // namespace memoor::vault
