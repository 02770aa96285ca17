// What strangers and looping clients can make Memoor keep. Rate limits put these numbers beyond an end-to-end test.

#include "access/oauth_store.hpp"
#include "access/tickets.hpp"
#include "helpers/testing.hpp"

namespace memoor::access {
namespace {

TEST(Bounds, OnlyTheLatestTicketsAreKept) {
  Tickets<int> tickets;
  std::vector<std::string> keys(Tickets<int>::kCapacity + 1);
  for (int number = 0; std::string& key : keys) key = tickets.add(number++, Instant::max());
  EXPECT_EQ(tickets.find(keys[0]), nullptr);
  EXPECT_THAT(tickets.find(keys[1]), testing::Pointee(1));
}

TEST(Bounds, AFloodOfRegistrationsPushesOutOnlyThoseNeverApproved) {
  const TempFolder folder;
  const auto opened = must(OAuthStore::open(folder / "oauth.db", {}));
  OAuthStore& store = *opened;
  const Lock lock(store.mutex);
  must(store.add({.id = "approved"}));
  must(store.add_grant("approved", "token hash", "resource"));
  for (int number = 0; number <= 1'000; ++number) must(store.add({.id = std::to_string(number)}));
  EXPECT_TRUE(must(store.registration("approved")));
  EXPECT_FALSE(must(store.registration("0")));
  EXPECT_TRUE(must(store.registration("1")));
}

TEST(Bounds, AGrantForgetsOldTokensYetStillKnowsThemForItsOwn) {
  const TempFolder folder;
  const auto opened = must(OAuthStore::open(folder / "oauth.db", {}));
  OAuthStore& store = *opened;
  const Lock lock(store.mutex);
  const TokenPair other = must(store.issue(must(store.add_grant("other", "token hash", "resource"))));
  const TokenPair first = must(store.issue(must(store.add_grant("looping", "token hash", "resource"))));
  TokenPair last = first;
  for (int round = 0; round < 100; ++round) last = must(store.rotate(last.refresh_token)).value();
  EXPECT_FALSE(must(store.grant_of_access_token(first.access_token)));
  EXPECT_FALSE(must(store.rotate(first.refresh_token)));
  EXPECT_TRUE(must(store.grant_of_family(OAuthStore::family_of(first.refresh_token))));
  EXPECT_TRUE(must(store.grant_of_access_token(last.access_token)));
  EXPECT_TRUE(must(store.grant_of_access_token(other.access_token)));
}

}  // namespace
}  // namespace memoor::access
