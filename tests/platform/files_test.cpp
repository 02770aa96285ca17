#include "platform/files.hpp"

#include <array>

#include "helpers/testing.hpp"
#include "platform/socket_path.hpp"
#include "platform/this_process.hpp"

namespace memoor {
namespace {

TEST(Files, OneHolderHasTheLock) {
  const TempFolder folder;
  auto first = must(try_lock_file(folder / "lock"));
  EXPECT_TRUE(first);
  EXPECT_FALSE(must(try_lock_file(folder / "lock")));
  first.reset();
  EXPECT_TRUE(must(try_lock_file(folder / "lock")));
}

TEST(Files, StatusFollowsALinkOnlyIfAsked) {
  const TempFolder folder;
  must(write_file(folder / "file", "12345"));
  create_symlink(folder / "file", folder / "link");
  const FileStatus status = must(file_status(folder / "link"));
  EXPECT_EQ(status.type, std::filesystem::file_type::regular);
  EXPECT_EQ(status.size, 5U);
  EXPECT_EQ(status.permissions, std::filesystem::perms{0600});
  EXPECT_EQ(must(file_status(folder / "link", Symlinks::no_follow)).type, std::filesystem::file_type::symlink);
  EXPECT_THAT(refusal(file_status(folder / "none")).message, testing::HasSubstr("No such file"));
  EXPECT_EQ(access_error(folder / "file", Access::execute), std::errc::permission_denied);
}

TEST(Files, ATemporaryFileCanBeOpenedAgainAndStillGrows) {
  const Descriptor file = must(create_temporary_file());
  must(write_all(file.get(), "it", "abc"));
  const Descriptor again = must(open_for_reading(path_of_descriptor(file)));
  must(write_all(file.get(), "it", "def"));
  std::array<char, 8> buffer{};
  EXPECT_EQ(must(read_some(again.get(), "it", buffer, 2)), 4U);
  EXPECT_STREQ(buffer.data(), "cdef");
}

TEST(Files, SyncingPassesOverMissingFilesAndBrokenLinks) {
  const TempFolder folder;
  must(make_folders(folder / "a"));
  must(write_file(folder / "a/file", "text", Sync::no));
  create_symlink(folder / "none", folder / "link");
  EXPECT_TRUE(sync_files(folder.path(), {"a/file", "gone/file"}));
  EXPECT_TRUE(sync_file_system(folder / "a/.."));
  EXPECT_EQ(refusal(sync_file_system(folder / "none")).code, Code::storage_failed);
}

TEST(FileSwap, NeverOverwritesAFile) {
  const TempFolder folder;
  must(write_file(folder / "one", "1", Sync::no));
  must(write_file(folder / "two", "2", Sync::no));
  EXPECT_FALSE(must(rename_no_replace(folder / "one", folder / "two")));
  EXPECT_FALSE(must(rename_no_replace(folder / "none", folder / "free")));
  EXPECT_EQ(exchange_files(folder / "one", folder / "none"), std::errc::no_such_file_or_directory);
  EXPECT_FALSE(exchange_files(folder / "one", folder / "two"));
  EXPECT_TRUE(must(rename_no_replace(folder / "one", folder / "free")));
  EXPECT_EQ(must(read_file(folder / "free")), "2");
  EXPECT_EQ(must(read_file(folder / "two")), "1");
}

TEST(FileSwap, SeesAnEditorThatHasJustEmptiedAFile) {
  const TempFolder folder;
  {
    const Descriptor editor = must(create_log_file(folder / "page"));
    EXPECT_TRUE(is_open_for_writing(folder / "page"));
    must(write_all(editor.get(), "page", "text"));
  }
  EXPECT_FALSE(is_open_for_writing(folder / "page"));
  EXPECT_FALSE(is_open_for_writing(folder / "none"));
}

TEST(SocketPath, ShortensALongPathForAsLongAsItLives) {
  const TempFolder folder;
  const Path file = folder / std::string(200, 'd') / "s";
  must(make_folders(file.parent_path()));
  must(write_file(file, "here", Sync::no));
  SocketPath socket = must(SocketPath::of(file));
  EXPECT_LT(socket.path.native().size(), 100U);
  EXPECT_EQ(must(read_file(socket.path)), "here");
  socket.alias.reset();
  EXPECT_FALSE(exists(socket.path));
  EXPECT_EQ(must(SocketPath::of("/short/s")).path, "/short/s");
  EXPECT_FALSE(SocketPath::of(folder / std::string(200, 's')));
}

TEST(ThisProcess, KnowsItsProgramAndEnvironment) {
  EXPECT_EQ(executable_path().value_or("").filename(), "platform_tests");
  EXPECT_THAT(environment_variables(), testing::Contains(testing::Pair("PATH", get_env("PATH").value_or(""))));
  EXPECT_GE(raise_open_file_limit(64), 64U);
}

TEST(Wildcard, MatchesAcrossSlashes) {
  EXPECT_TRUE(matches_wildcard("*-[34]?", "org/model-4o"));
  EXPECT_FALSE(matches_wildcard("model", "model-4o"));
}

}  // namespace
}  // namespace memoor
