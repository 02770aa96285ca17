#include "tidy/judge.hpp"

#include "helpers/memory_fixture.hpp"
#include "memory/review/decisions.hpp"
#include "support/text.hpp"

namespace memoor::tidy {
namespace {

using namespace std::chrono_literals;

struct JudgeTest : MemoryTest {
  /// Saves two records, and lists them first.
  std::pair<Receipt, Receipt> add_pair(const Json& old_fields = Json::object(),
                                       const Json& new_fields = Json::object()) {
    const size_t number = pairs.size();
    const Receipt older = add(owner, fmt("Courier {} drives a van.", number), old_fields);
    const Receipt newer = add(owner, fmt("Bicycle {} carries every parcel.", number), new_fields);
    const auto key_of = [&](const Receipt& receipt) { return stored(receipt.id).value_or(StoredRecord()).key; };
    pairs.insert(pairs.begin(), {key_of(older), key_of(newer)});
    return {older, newer};
  }

  Judge new_judge() {
    const auto list = [this](size_t) { return pairs; };
    const auto ask = [this](std::string_view, const Json& data, const std::stop_token&) {
      asked.push_back(data.at("pairs"));
      Json verdicts;
      for (const Json& one : data.at("pairs")) verdicts.push_back({{"pair", one.at("pair")}, {"verdict", verdict}});
      while_asking();
      return dump(Json{{"verdicts", verdicts}});
    };
    return {reader, writes, *registry, store, {.url = "http://127.0.0.1", .model = "mock"}, list, ask};
  }
  /// Gives how many steps failed.
  static int run(Judge& running) {
    int failures = 0;
    for (int step = 0; step < 6; ++step) failures += running.step() ? 0 : 1;
    return failures;
  }
  std::vector<vault::TransactionInfo> proposals() {
    return must(must(reader.snapshot())->history().transactions(vault::TransactionState::pending, "", "", 100));
  }

  std::vector<CandidatePair> pairs;
  std::vector<Json> asked;
  std::string verdict = "replaces";
  std::function<void()> while_asking = [] {};
  TidyStore store{home.tidy_db()};
  Decisions decisions{writer, pipeline, *registry, MergeMode::same};
  Judge judge = new_judge();
};

TEST_F(JudgeTest, ProposesAndRetiresNothingItself) {
  const auto [older, newer] = add_pair();
  EXPECT_EQ(run(judge), 0);
  EXPECT_EQ(record(older.id).status, Status::current);
  must(decisions.approve(owner, proposals().at(0).id));
  EXPECT_EQ(record(older.id).superseded_by, newer.id);
}

TEST_F(JudgeTest, DoesNotRepeatARejectedProposalAfterARestart) {
  add_pair();
  run(judge);
  must(decisions.reject(owner, proposals().at(0).id));
  Judge restarted = new_judge();
  run(restarted);
  EXPECT_EQ(asked.size(), 1);
  EXPECT_TRUE(proposals().empty());
}

TEST_F(JudgeTest, WaitsForABurstToEndAndThenAsksInBatches) {
  verdict = "keep";
  for (int count = 0; count < 12; ++count) {
    add_pair();
    must(judge.step());
  }
  EXPECT_TRUE(asked.empty());
  run(judge);
  EXPECT_THAT(asked, testing::ElementsAre(testing::SizeIs(10), testing::SizeIs(2)));
  EXPECT_TRUE(proposals().empty());
}

TEST_F(JudgeTest, MakesThirtyCallsAnHourAtMost) {
  verdict = "keep";
  for (int count = 0; count < 32; ++count) {
    add_pair();
    run(judge);
  }
  EXPECT_EQ(asked.size(), 30);
  clock.advance(1h);
  run(judge);
  EXPECT_EQ(asked.size(), 31);
}

TEST_F(JudgeTest, PausesLongerAfterEachFailureAndLetsNewPairsGoFirst) {
  verdict = "perhaps";
  add_pair();
  EXPECT_EQ(run(judge), 1);
  clock.advance(1min);
  EXPECT_EQ(run(judge), 1);
  clock.advance(1min);
  EXPECT_EQ(run(judge), 0);
  EXPECT_EQ(asked.size(), 2);

  verdict = "replaces";
  add_pair();
  clock.advance(1min);
  run(judge);
  EXPECT_THAT(dump(asked.at(2)), testing::Not(testing::HasSubstr("Courier 0")));
  EXPECT_EQ(proposals().size(), 2);
}

TEST_F(JudgeTest, SendsNothingPrivateAndNothingThatItCouldNotPropose) {
  const Json plain = Json::object(), closed = {{"privacy", "sensitive"}};
  add_pair(closed, plain);
  add_pair(plain, closed);
  add_pair({{"privacy", "public"}}, plain);
  add_pair({{"pinned", true}}, plain);
  add_pair(plain, {{"ttl", "3d"}});
  add_pair(plain, {{"status", "proposed"}});
  add_pair(plain, {{"user_id", "bob"}});
  EXPECT_EQ(run(judge), 0);
  EXPECT_TRUE(asked.empty());
}

TEST_F(JudgeTest, DropsAVerdictOnARecordThatChangedMeanwhile) {
  const Receipt older = add_pair().first;
  while_asking = [&] { must(change(owner, "UPDATE", older, {{"content", "The courier also walks."}})); };
  EXPECT_EQ(run(judge), 0);
  EXPECT_EQ(asked.size(), 1);
  EXPECT_TRUE(proposals().empty());
}

}  // namespace
}  // namespace memoor::tidy
