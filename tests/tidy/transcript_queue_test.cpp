#include "tidy/transcript_queue.hpp"

#include "helpers/testing.hpp"

namespace memoor::tidy {
namespace {

using namespace std::chrono_literals;

struct TranscriptQueueTest : testing::Test, WallClock {
  Instant now() const override { return time; }

  /// Each text is its own key.
  void add(const std::vector<std::string>& texts) {
    Transcript transcript{reader};
    for (const std::string& text : texts) transcript.turns.push_back({text, text});
    queue.add(std::move(transcript));
  }

  Instant time;
  access::Client reader{.role = access::Role::propose, .privacy = Privacy::internal};
  TranscriptQueue queue{{.sort_conversations = true}, *this};
};

TEST_F(TranscriptQueueTest, GivesEachTurnOnceAfterTheConversationIsIdle) {
  add({"a"});
  time += 9min;
  add({"a", "b"});
  time += 9min;
  EXPECT_FALSE(queue.take(10min));
  time += 1min;
  EXPECT_EQ(queue.take(10min).value().transcript.turns.size(), 2U);
  EXPECT_FALSE(queue.take(0s));

  add({"a", "b", "c"});
  EXPECT_THAT(queue.take(0s).value().transcript.turns,
              testing::ElementsAre(testing::Field(&Transcript::Turn::text, "c")));
}

TEST_F(TranscriptQueueTest, IgnoresAConversationThatIsTooPrivateForTheModel) {
  reader.privacy = Privacy::sensitive;
  add({"a"});
  EXPECT_FALSE(queue.take(0s));
}

TEST_F(TranscriptQueueTest, GivesUpAfterThreeFailures) {
  add({"a"});
  for (int attempt = 0; attempt < 3; ++attempt) queue.retry(queue.take(0s).value());
  EXPECT_FALSE(queue.take(0s));
}

}  // namespace
}  // namespace memoor::tidy
