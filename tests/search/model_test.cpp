// Search with the default model, which `memoor model fetch` puts in the cache.

#include <ranges>

#include "search/fixture.hpp"
#include "support/json.hpp"

namespace memoor::search {
namespace {

using testing::Contains;
using testing::IsEmpty;

std::unique_ptr<embedding::Embedder> default_model() {
  auto embedder = must(embedding::make_embedder({}));
  must(embedder->load({}));
  return embedder;
}

Json everyday() { return Json::parse(must(read_file("search/everyday.json")).value()); }

/// They get the keys 1, 2, 3 and so on. With a source, they look like one conversation although they are unrelated.
void add_everyday(Index& index, const std::string& source = "") {
  const Json data = everyday();
  for (const Json& memory : data["memories"]) {
    index.add(Record{.content = memory["content"].get<std::string>(), .source = source});
  }
  ASSERT_TRUE(index.becomes(IndexState::fresh));
}

TEST(DefaultModel, FindsByMeaningInEitherLanguage) {
  const std::vector<std::pair<const char*, std::vector<const char*>>> cases = {
      {"网站重构项目里，所有组件必须带类型注释，保留原有路由结构，不要引入新的状态管理库。",
       {"这个项目做组件时有什么要求？", "Do components need type annotations?"}},
      {"电路板图纸存放在服务器 /data/pcb/ 下", {"電路板圖紙在哪裡？", "/data/pcb"}},
      {"仓库每周五做冷备份，用rclone传到D盘", {"冷备份", "备份", "仓", "rclone", "D盘"}},
      {"灯塔项目的发布窗口是周二上午", {"请问灯塔项目一般什么时候上线？"}},
      {"edge-proxy v2.4.1 reads /srv/edge/app.toml and is written in C++",
       {"edge-proxy AND toml", "v2.4.1", "/srv/edge/app.toml", "C++"}},
  };
  Index index(default_model());
  for (const bool alone : {true, false}) {
    if (!alone) {
      index.add("the loader is written in C");
      add_everyday(index, "chat");
    }
    for (const auto& [content, questions] : cases) {
      const Key key = index.add(Record{.content = content, .source = "chat"});
      for (const char* question : questions) EXPECT_EQ(index.first(question), key) << question;
      for (const char* question : {"hello", "你好", "What is the tallest animal?"}) {
        EXPECT_THAT(index.keys(question), IsEmpty()) << question;
      }
      index.remove(key);
    }
  }
}

TEST(DefaultModel, FindsAFactThatSharesNoWordWithTheQuestion) {
  Index index(default_model());
  add_everyday(index, "chat");
  const Key drawings = index.add("电路板图纸存放在服务器 /data/pcb/ 下");
  // One of the everyday memories also says where files are kept, in the question's own words, and is as good a match.
  EXPECT_THAT(index.keys("板子的源文件路径") | std::views::take(2) | std::ranges::to<std::vector>(),
              ::testing::Contains(drawings));
  // Another is a rule for code reviews, which a question about requirements also leads to.
  const Key components =
      index.add("网站重构项目里，所有组件必须带类型注释，保留原有路由结构，不要引入新的状态管理库。");
  EXPECT_THAT(index.keys("What are the requirements for components in this project?") | std::views::take(2) |
                  std::ranges::to<std::vector>(),
              ::testing::Contains(components));
}

TEST(DefaultModel, RecallsEverydayMemoriesAndStaysQuietOtherwise) {
  const Json data = everyday();
  for (const char* source : {"", "chat"}) {
    Index index(default_model());
    add_everyday(index, source);
    double asked = 0;
    double first = 0;
    double found = 0;
    double returned = 0;
    for (Key key = 1; const Json& memory : data["memories"]) {
      for (const Json& question : memory["asked"]) {
        const std::vector<Key> keys = index.keys(question.get<std::string>());
        ++asked;
        first += !keys.empty() && keys.front() == key ? 1 : 0;
        found += std::ranges::contains(keys, key) ? 1 : 0;
        returned += static_cast<double>(keys.size());
      }
      ++key;
    }
    const auto quiet = std::ranges::count_if(
        data["unrelated"], [&](const Json& message) { return index.keys(message.get<std::string>()).empty(); });
    // A little under what is measured, since processors round differently.
    EXPECT_GE(first / asked, 0.8);
    EXPECT_GE(found / asked, 0.87);
    EXPECT_LE(returned / asked, 4.5);
    EXPECT_GE(static_cast<double>(quiet) / static_cast<double>(data["unrelated"].size()), 0.9);
  }
}

TEST(DefaultModel, FindsAnAnswerByWhatWasAskedBeforeIt) {
  Index index(default_model());
  add_everyday(index);
  const char* answer = "Ben: Seven years, come August.";
  index.add(Record{.content = "Ana: How long have you been keeping bees?", .source = "call"}, "2030-05-01T10:00:00Z");
  const Key reply = index.add(Record{.content = answer, .source = "call"}, "2030-05-01T10:00:05Z");
  const Key later = index.add(Record{.content = answer, .source = "call"}, "2030-06-01T10:00:00Z");
  const std::vector<Key> keys = index.keys("How long has he kept bees?");
  EXPECT_THAT(keys, Contains(reply));
  EXPECT_THAT(keys, testing::Not(Contains(later)));
}

TEST(DefaultModel, HiddenRecordsChangeNoScore) {
  Index index(default_model());
  add_everyday(index, "chat");
  const auto scores = [&] {
    std::vector<std::pair<Key, double>> found;
    const Query query{.text = "Who has the spare key?", .filter = index.filter, .min_score = 0};
    for (const Hit& hit : must(index.engine->search(query)).hits) found.emplace_back(hit.key, hit.score);
    return found;
  };
  const auto before = scores();
  index.add(Record{.content = "The spare key opens the safe", .source = "chat", .privacy = Privacy::sensitive});
  index.add(Record{.content = "Who has my spare key?", .source = "chat", .user_id = "guest"});
  EXPECT_EQ(scores(), before);
  index.reopen(default_model());
  ASSERT_TRUE(index.becomes(IndexState::fresh));
  EXPECT_EQ(scores(), before);
}

TEST(DefaultModel, FindsARepeatInTheOtherLanguage) {
  Index index(default_model());
  add_everyday(index);
  const Key key = index.add("The recycling is collected on Thursdays");
  const auto near =
      must(index.engine->neighbours({.content = "可回收垃圾每周四收"}, index.filter, 1, Engine::By::words_and_meaning));
  EXPECT_EQ(near.at(0).key, key);
  EXPECT_GT(near.at(0).similarity, 0.7);
  EXPECT_EQ(near.at(0).overlap, 0);
}

}  // namespace
}  // namespace memoor::search
