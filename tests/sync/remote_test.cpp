#include "sync/remote.hpp"

#include <gtest/gtest.h>

namespace memoor::sync {
namespace {

TEST(Remote, FindsWhereARemoteWouldBeReadOnTheWeb) {
  for (const char* address :
       {"git@example.com:ann/memory.git", "example.com:/ann/memory.git", "ssh://git@example.com:2222/ann/memory.git",
        "https://ann:p@ss@example.com/ann/memory.git"}) {
    EXPECT_EQ(web_address(address), "https://example.com/ann/memory.git") << address;
  }
  EXPECT_EQ(web_address("ssh://[::1]:22/memory"), "https://[::1]/memory");
  for (const char* address :
       {"/srv/memory.git", "./a:b", "file:///srv/memory.git", "origin", "gcrypt::rsync://box/a"}) {
    EXPECT_EQ(web_address(address), "") << address;
  }
}

TEST(Remote, TheGitProtocolIsOpenToAllAndAFolderIsNot) {
  EXPECT_EQ(is_public("git://example.com/memory.git", {}, {}), true);
  EXPECT_EQ(is_public("/srv/memory.git", {}, {}), false);
}

}  // namespace
}  // namespace memoor::sync
