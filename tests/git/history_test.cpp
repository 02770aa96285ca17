// Rewriting a history for a purge, and repairing one that has lost objects.

#include "git/history.hpp"

#include "git/ancestry.hpp"
#include "git/damage.hpp"
#include "git/program.hpp"
#include "git/repair.hpp"
#include "helpers/testing.hpp"

namespace memoor::git {
namespace {

class GitHistory : public testing::Test {
 protected:
  GitHistory() { must(make_folders(scratch_in(must(Repository::open_or_create(folder.path())).own_folder()))); }

  /// A new handle, which has no object in its cache.
  Repository open() const { return must(Repository::open(folder.path())); }
  Id head() const { return must(open().head()).commit; }
  std::string run(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"-c", "user.name=Test", "-c", "user.email=test@localhost"});
    return must(run_program(folder.path(), {.arguments = std::move(arguments)}));
  }

  /// Commits the files, and checks the commit out.
  Id commit(const std::vector<File>& files) const {
    Repository repository = open();
    Id id = must(repository.stage_commit(head(), files, "test", "Change"));
    must(repository.store_staged());
    run({"reset", "--hard", id});
    return id;
  }
  void lose(const Id& id) const { ASSERT_TRUE(remove(folder / ".git/objects" / id.substr(0, 2) / id.substr(2))); }

  /// Applies a filter for files, and checks that the preview agrees.
  void rewrite(decltype(History::Filter::file) file) const {
    const History::Filter filter{.file = std::move(file),
                                 .message = [](const Id&, const std::string& message) { return message; },
                                 .drops = [](const std::string&) { return false; }};
    const History history = must(History::read(folder.path()));
    const History::Rewrite preview = must(history.preview(filter)), stored = must(history.store(filter));
    EXPECT_EQ(preview.commits, stored.commits);
    EXPECT_EQ(preview.oldest, stored.oldest);
    Repository repository = open();
    must(move_references(repository, stored));
  }

  TempFolder folder;
};

TEST_F(GitHistory, RewritesOnlyTheCommitsFromTheFirstChangedOneOn) {
  const Id first = commit({{"keep.md", "open\n"}});
  commit({{"notes/gone.md", "private\n"}, {"old.md", "private\n"}});
  commit({{"keep.md", "still open\n"}});
  run({"tag", "-a", "-m", "A release", "v1"});
  rewrite([](const std::string& path, const std::string&) -> std::optional<File> {
    if (path == "keep.md") return std::nullopt;
    return path == "old.md" ? File{"new.md", "clean\n"} : File{path};
  });
  EXPECT_EQ(run({"ls-tree", "-r", "-t", "--name-only", "HEAD"}), "keep.md\nnew.md\n");
  EXPECT_THAT(run({"log", "--all", "-p"}), testing::Not(testing::HasSubstr("private")));
  EXPECT_EQ(run({"rev-parse", "v1^{commit}"}), head() + "\n");
  EXPECT_TRUE(must(is_ancestor(open(), first, head())));
  EXPECT_EQ(must(count_commits(open(), head(), first)), 2U);
}

TEST_F(GitHistory, KeepsACommitThatLosesItsOnlyFile) {
  commit({{"gone.md", "private\n"}});
  rewrite([](const std::string& path, const std::string&) { return File{path}; });
  EXPECT_EQ(run({"ls-tree", "HEAD"}), "");
  run({"fsck"});
}

TEST_F(GitHistory, TellsDamageFromOtherErrors) {
  commit({{"a.md", "one\n"}});
  lose(blob_id("one\n"));
  Error lost = refusal(open().blob(blob_id("one\n")));
  EXPECT_EQ(lost.code, Code::storage_failed);
  lost.hint = "Any other words.";
  EXPECT_TRUE(is_damage(lost));
  EXPECT_FALSE(is_damage(refusal(Repository::open(folder / "missing"))));
}

TEST_F(GitHistory, RestoresALostBlobFromTheWorkTree) {
  const Id tip = commit({{"notes/a.md", "one\n"}});
  lose(blob_id("one\n"));
  ASSERT_TRUE(must(is_damaged(folder.path(), ObjectCheck::existence)));
  EXPECT_EQ(must(repair(folder.path(), nullptr)).restored, 1U);
  EXPECT_EQ(head(), tip);
  EXPECT_FALSE(must(is_damaged(folder.path(), ObjectCheck::content)));
}

TEST_F(GitHistory, ReplacesALostVersionByTheOneBeforeIt) {
  for (const char* text : {"one\n", "two\n", "three\n"}) commit({{"notes/a.md", text}});
  lose(blob_id("two\n"));
  const RepairReport report = must(repair(folder.path(), nullptr));
  EXPECT_EQ(report.lost, 1U);
  EXPECT_EQ(report.rewritten, 2U);
  EXPECT_EQ(run({"show", "HEAD~:notes/a.md"}), "one\n");
  EXPECT_EQ(run({"show", "HEAD:notes/a.md"}), "three\n");
  EXPECT_FALSE(must(is_damaged(folder.path(), ObjectCheck::content)));
}

}  // namespace
}  // namespace memoor::git
