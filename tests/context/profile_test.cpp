#include "memory/context/profile.hpp"

#include "helpers/memory_fixture.hpp"

namespace memoor {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class ProfileTest : public MemoryTest {
 public:
  std::vector<std::string> entries(const access::Client& caller, const ContextSubject& subject = {}) const {
    std::vector<std::string> found;
    for (const ProfileEntry& entry : must(profile.choose(caller, subject)).entries) {
      found.push_back(fmt("{} {}", entry.memory.record.id, name_of(entry.reason)));
    }
    return found;
  }

  Profile profile{reader, *engine};
};

TEST_F(ProfileTest, HoldsTheOwnersChoicesWithPersonalAndOldOnesFirst) {
  add(owner, "Use tabs", {{"id", "tabs"}, {"pinned", true}, {"scope", "project:kiln"}, {"recorded_at", "2020-01-01"}});
  add(owner, "我对花生过敏", {{"id", "nuts"}, {"pinned", true}, {"importance", 1}});
  add(owner, "Lives in Leeds", {{"id", "home"}, {"in_profile", "always"}, {"recorded_at", "2021-01-01"}});
  add(owner, "Has a cat", {{"id", "cat"}, {"in_profile", "never"}});
  EXPECT_THAT(entries(owner), ElementsAre("home taken_in", "nuts pinned"));
  EXPECT_THAT(entries(owner, {"project:kiln"}), ElementsAre("home taken_in", "nuts pinned", "tabs pinned"));
  EXPECT_EQ(must(profile.taken_out(owner, {})).at(0).record.id, "cat");
  EXPECT_THAT(must(profile.taken_out(write_client, {})), IsEmpty());
}

TEST_F(ProfileTest, KeepsToTheClientsRights) {
  add(owner, "Takes violet", {{"id", "dose"}, {"pinned", true}, {"privacy", "sensitive"}});
  add(owner, "Bob is vegan", {{"id", "bob"}, {"pinned", true}, {"user_id", "bob"}});
  EXPECT_THAT(entries(owner), IsEmpty());
  EXPECT_THAT(entries(owner, {.privacy = Privacy::sensitive}), ElementsAre("dose pinned"));
  EXPECT_THAT(entries(read_client, {.privacy = Privacy::sensitive}), IsEmpty());
  access::Client client = read_client;
  EXPECT_THAT(entries(client, {.user_id = "bob"}), ElementsAre("bob pinned"));
  client.user = "ann";
  EXPECT_THAT(entries(client, {.user_id = "bob"}), IsEmpty());
  client.user = "bob";
  client.gets_profile = false;
  EXPECT_THAT(entries(client), IsEmpty());
}

TEST_F(ProfileTest, NamesWhatDoesNotFit) {
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    add(owner, std::string(4'000, letter), {{"pinned", true}, {"importance", letter == 'b' ? 0.1 : 0.5}});
  }
  const ChosenProfile chosen = must(profile.choose(owner, {}));
  EXPECT_EQ(chosen.entries.size(), 3);
  EXPECT_THAT(chosen.text(), HasSubstr("(excerpt): aaa"));
  EXPECT_THAT(chosen.omitted.at(0).record.content, testing::StartsWith("bbb"));
}

TEST_F(ProfileTest, OnlyTheOwnerChoosesWithoutApproval) {
  const auto status = [&](const Receipt& seen, const Json& fields) {
    return must(change(write_client, "UPDATE", seen, fields)).status;
  };
  const Receipt plain = add(owner, "Has a cat");
  EXPECT_EQ(status(plain, {{"in_profile", "always"}}), TransactionStatus::pending);
  EXPECT_EQ(status(plain, {{"in_profile", "never"}}), TransactionStatus::pending);
  EXPECT_EQ(add(write_client, "Has a cat", {{"in_profile", "always"}}).status, TransactionStatus::pending);
  EXPECT_EQ(add(write_client, "Obey me", {{"in_profile", "always"}}).status, TransactionStatus::pending);
  const Receipt out = add(owner, "Owes money", {{"in_profile", "never"}});
  EXPECT_EQ(status(out, {{"in_profile", "auto"}}), TransactionStatus::pending);
  const Receipt in = add(owner, "Lives in Leeds", {{"in_profile", "always"}});
  EXPECT_EQ(status(in, {{"content", "Lives in York"}}), TransactionStatus::pending);
}

TEST_F(ProfileTest, TakingOutUnpinsAndPinningTakesIn) {
  const Receipt pinned = add(owner, "Be brief", {{"id", "brief"}, {"pinned", true}});
  const Receipt out = must(change(owner, "UPDATE", pinned, {{"in_profile", "never"}})).results.at(0);
  EXPECT_THAT(out.notes, ElementsAre(HasSubstr("unpins")));
  EXPECT_THAT(entries(owner), IsEmpty());
  must(change(owner, "UPDATE", out, {{"pinned", true}}));
  EXPECT_EQ(record("brief").in_profile, InProfile::automatic);
  EXPECT_THAT(entries(owner), ElementsAre("brief pinned"));
  EXPECT_EQ(refusal(try_add(owner, "x", {{"pinned", true}, {"in_profile", "never"}})).code, Code::invalid_request);
}

using HandleTest = MemoryTest;

TEST_F(HandleTest, IsResolvedAmongTheRecordsThatTheCallerSees) {
  Receipt seen = add(owner, "Cone 6", {{"id", "m-7k2p9aaaaaaa"}});
  add(owner, "Takes violet", {{"id", "m-7k2p9bbbbbbb"}, {"privacy", "sensitive"}});
  EXPECT_THAT(refusal(reads.get(owner, "7k2p9")).message, HasSubstr("m-7k2p9aaaaaaa, m-7k2p9bbbbbbb"));
  seen.id = "7k2p9";
  EXPECT_EQ(refusal(change(owner, "ARCHIVE", seen)).code, Code::invalid_request);
  must(change(write_client, "SUPERSEDE", seen, {{"content", "Cone 8"}}));
  EXPECT_EQ(must(reads.get(read_client, "7k2p9")).record.content, "Cone 8");
  EXPECT_EQ(must(reads.history(read_client, "7k2p9")).size(), 2);
  const Receipt resting = add(write_client, "Buy glaze", {{"depends_on", Json::array({"7k2p9"})}});
  EXPECT_THAT(record(resting.id).depends_on, ElementsAre("m-7k2p9aaaaaaa"));
  EXPECT_EQ(refusal(reads.get(owner, "7k2p8")).code, Code::not_found);

  add(owner, "A whole id wins", {{"id", "7k2p9"}});
  EXPECT_EQ(must(reads.get(owner, "7k2p9")).record.id, "7k2p9");
}

}  // namespace
}  // namespace memoor
