#include "platform/folder_watcher.hpp"

#include <fstream>
#include <thread>

#include "helpers/testing.hpp"

namespace memoor {
namespace {

using namespace std::chrono_literals;
using Changes = FolderWatcher::Changes;

class FolderWatcherTest : public testing::Test {
 protected:
  FolderWatcherTest() {
    must(make_folders(top_ / "a/b"));
    append("a/b/old.md");
    for (const char* folder : {"", "a", "a/b"}) watcher_.watch(folder);
  }

  void append(const std::string& path) { std::ofstream(top_ / path, std::ios::app) << "text\n"; }

  /// Polls until the path itself is reported in that set.
  bool is_reported(std::set<std::string> Changes::* kind, const std::string& path) {
    for (const auto end = std::chrono::steady_clock::now() + 30s; std::chrono::steady_clock::now() < end;) {
      if ((watcher_.take(FolderWatcher::Coverage::eventual).*kind).contains(path)) return true;
      std::this_thread::sleep_for(1ms);
    }
    return false;
  }

  TempFolder top_;
  FolderWatcher watcher_{top_.path()};
};

TEST_F(FolderWatcherTest, CompleteCoverageIncludesAnEditMadeJustBefore) {
  for (int round = 0; round < 200; ++round) {
    append("a/b/old.md");
    const Changes changes = watcher_.take();
    ASSERT_TRUE(changes.files.contains("a/b/old.md") || changes.folders.contains(""));
  }
}

TEST_F(FolderWatcherTest, PollingNamesAChangedFileAndAsksForNoFullScan) {
  EXPECT_FALSE(watcher_.take(FolderWatcher::Coverage::eventual).folders.contains(""));
  append("a/新.md");
  EXPECT_TRUE(is_reported(&Changes::files, "a/新.md"));
  std::filesystem::remove(top_ / "a/b/old.md");
  EXPECT_TRUE(is_reported(&Changes::files, "a/b/old.md"));
}

TEST_F(FolderWatcherTest, ReportsFoldersThatComeAndGo) {
  must(make_folders(top_ / "a/new"));
  EXPECT_TRUE(is_reported(&Changes::folders, "a/new"));
  std::filesystem::rename(top_ / "a/b", top_ / "moved");
  EXPECT_TRUE(is_reported(&Changes::folders, "a/b"));
  watcher_.watch("moved");
  append("moved/old.md");
  EXPECT_TRUE(is_reported(&Changes::files, "moved/old.md"));
}

TEST_F(FolderWatcherTest, FollowsAFolderThatIsCreatedAgain) {
  std::filesystem::remove_all(top_ / "a/b");
  must(make_folders(top_ / "a/b"));
  watcher_.watch("a/b");
  append("a/b/new.md");
  EXPECT_TRUE(is_reported(&Changes::files, "a/b/new.md"));
}

TEST_F(FolderWatcherTest, LosesNoChangeWhenTheQueueOverflows) {
  // inotify holds 16,384 events by default, and merges only equal neighbours.
  std::ofstream one(top_ / "one"), other(top_ / "other");
  for (int round = 0; round < 10'000; ++round) {
    one << 'x' << std::flush;
    other << 'x' << std::flush;
  }
  append("a/last.md");
  const Changes changes = watcher_.take();
  EXPECT_TRUE(changes.files.contains("a/last.md") || changes.folders.contains(""));
}

}  // namespace
}  // namespace memoor
