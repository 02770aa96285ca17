// Search among so many passages that first-stage retrieval must choose which are ranked.

#include <random>
#include <ranges>

#include "embedding/embedder.hpp"
#include "search/fixture.hpp"
#include "support/text.hpp"

namespace memoor::search {
namespace {

using testing::Contains;
using testing::IsEmpty;
using testing::Not;

constexpr Key kFirstFiller = 1'000'000;
/// Enough that cosines are estimated first.
constexpr size_t kFillers = 12'500;

/// Adds up a seeded direction for each word, and takes `oven` for `kiln`.
class WordEmbedder final : public embedding::Embedder {
 public:
  Result<> load(std::stop_token) override { return {}; }
  bool needs_download() const override { return false; }
  std::string key() const override { return "words"; }
  Privacy ceiling() const override { return Privacy::internal; }

  Result<std::vector<embedding::Vector>> embed(std::span<const std::string> texts, embedding::Urgency,
                                               std::stop_token) override {
    std::vector<embedding::Vector> vectors;
    for (const std::string& text : texts) {
      embedding::Vector& vector = vectors.emplace_back(336);
      for (const std::string_view word : split(text, ' ')) {
        std::minstd_rand chance(std::hash<std::string_view>()(word == "oven" ? "kiln" : word));
        for (float& value : vector) value += static_cast<float>(chance() % 1'000) - 499.5F;
      }
      std::ignore = embedding::normalize(vector);
    }
    return vectors;
  }
};

/// Each has the word `note` and four of 300 others, and is from a day of 2029.
void add_fillers(Index& index, Key first, size_t count, const std::string& user = std::string(kDefaultUser)) {
  std::minstd_rand chance(first);
  std::vector<Document> documents;
  for (Key key = first; documents.size() < count; ++key) {
    Record record{.content = "note", .source = fmt("filler-{}", key), .user_id = user};
    for (int words = 0; words < 4; ++words) record.content += fmt(" w{}", chance() % 300);
    documents.push_back({{key, 7}, std::move(record), at("2029-01-01") + std::chrono::days(chance() % 365)});
  }
  must(index.engine->apply({}, documents));
  ASSERT_TRUE(index.becomes(IndexState::fresh));
}

/// The tests share one index. Each adds records on a subject of its own.
class LargeIndex : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    index = std::make_unique<Index>(std::make_unique<WordEmbedder>());
    add_fillers(*index, kFirstFiller, kFillers);
  }
  static void TearDownTestSuite() { index.reset(); }
  /// A search does not wait for the vectors of a long record that an earlier test added.
  void SetUp() override { ASSERT_TRUE(index->becomes(IndexState::fresh)); }

  static Query filling(std::string text, size_t limit = 10) {
    return {.text = std::move(text), .filter = index->filter, .limit = limit, .min_score = 0};
  }

  static inline std::unique_ptr<Index> index;
};

TEST_F(LargeIndex, FindsByWordsByMeaningAndByTime) {
  const Key words = index->add("rclone note w1 w2 w3 w4 w5 w6 w7 w8 w9");
  const Key meaning = index->add("kiln note w10");
  const Key time = index->add("note w11 w12", "2030-07-09");
  EXPECT_EQ(index->first("rclone"), words);
  EXPECT_EQ(index->keys(filling("oven")).at(0), meaning);
  EXPECT_EQ(index->first("What happened on 2030-07-09?"), time);
  EXPECT_THAT(index->keys("hello"), IsEmpty());
}

TEST_F(LargeIndex, GivesTheTrueCosineOfEachHit) {
  const std::vector<std::string> texts = {"note w30 w31 clay", "clay w31"};
  const Key key = index->add(texts[0].c_str());
  const auto vectors = must(WordEmbedder().embed(texts, {}, {}));
  const Hit hit = must(index->engine->search(filling(texts[1]))).hits.at(0);
  EXPECT_EQ(hit.key, key);
  EXPECT_NEAR(hit.similarity.value_or(0), embedding::dot(vectors[0], vectors[1]), 0.01);
}

TEST_F(LargeIndex, FindsARecordThatHasNoVector) {
  const Key key = index->add(Record{.content = "passport note", .privacy = Privacy::sensitive});
  Query query = index->query("passport");
  EXPECT_THAT(index->keys(query), Not(Contains(key)));
  query.filter.ceiling = Privacy::sensitive;
  EXPECT_EQ(index->keys(query).at(0), key);
}

TEST_F(LargeIndex, KeepsTheAnswerToAQuestionThatMatches) {
  index->add(Record{.content = "Ana: how many beehives ?", .source = "call"}, "2030-05-01T10:00:00Z");
  const Key reply = index->add(Record{.content = "Ben: seven", .source = "call"}, "2030-05-01T10:00:05Z");
  EXPECT_THAT(index->keys("beehives"), Contains(reply));
}

TEST_F(LargeIndex, FollowsChangesAfterAQuestionHasBeenAsked) {
  const Key old = index->add("glaze recipe");
  EXPECT_EQ(index->first("glaze"), old);
  index->remove(old);
  const Key fresh = index->add("glaze shelf");
  EXPECT_EQ(index->first("glaze"), fresh);
  EXPECT_THAT(index->keys(filling("glaze")), Not(Contains(old)));
}

TEST_F(LargeIndex, DropsARecordThatEndsBetweenTwoQuestions) {
  const Instant ends = index->filter.now + std::chrono::seconds(1);
  const Key key = index->add(Document{.record = {.content = "voucher"}, .starts = at("2030-01-01"), .ends = ends});
  Query query = filling("voucher");
  EXPECT_EQ(index->keys(query).at(0), key);
  query.filter.now = ends;
  EXPECT_THAT(index->keys(query), Not(Contains(key)));
}

TEST_F(LargeIndex, ALongRecordDoesNotPushOutTheOthers) {
  const Key manual = index->add(Record{.content = join(std::vector<std::string>(500, "# lathe\nlathe"), "\n\n")});
  const Key mention = index->add("lathe w20 w21 w22");
  const std::vector<Key> keys = index->keys(filling("lathe", 100));
  EXPECT_THAT(keys | std::views::take(2) | std::ranges::to<std::vector>(),
              testing::UnorderedElementsAre(manual, mention));
  EXPECT_EQ(keys.size(), 100);
}

TEST_F(LargeIndex, HiddenRecordsChangeNoScore) {
  const auto scores = [] {
    std::vector<std::pair<Key, double>> found;
    for (const Hit& hit : must(index->engine->search(filling("note w5 w6"))).hits) {
      found.emplace_back(hit.key, hit.score);
    }
    return found;
  };
  const auto before = scores();
  add_fillers(*index, 2 * kFirstFiller, 2'000, "guest");
  EXPECT_EQ(scores(), before);
}

}  // namespace
}  // namespace memoor::search
