// Search with no model: the analyzer, passages, filters and storage.

#include <random>

#include "search/fixture.hpp"
#include "search/index/analyzer.hpp"
#include "sqlite/database.hpp"
#include "support/text.hpp"

namespace memoor::search {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;
using testing::UnorderedElementsAreArray;

void add_unrelated(Index& index) {
  for (const char* content :
       {"楼下的面包店周一休息", "打印机墨盒型号是 803", "每天晚上十点关灯", "我的自行车停在北门",
        "阳台上种了薄荷和罗勒", "The piano is tuned every spring", "What we owe the plumber is due in June",
        "Tea is kept in the blue tin", "Ana prefers window seats", "The loader is written in C"}) {
    index.add(content);
  }
}

TEST(Keywords, KeepsMarksThatMakeAnotherLetter) {
  for (const auto& [one, other] : {std::pair("мой", "мои"), {"かき", "かぎ"}, {"कम", "काम"}, {"ป่า", "ป้า"}})
    EXPECT_NE(normalize(one), normalize(other)) << one;
}

TEST(Keywords, FindsWordsAsPeopleTypeThem) {
  const std::vector<std::pair<const char*, std::vector<const char*>>> cases = {
      {"仓库每周五做冷备份，用rclone传到D盘", {"冷备份", "备份", "仓", "rclone", "D盘", "倉庫備份", "ＲＣＬＯＮＥ"}},
      {"灯塔项目的发布窗口是周二上午", {"请问灯塔项目一般什么时候上线？"}},
      {"edge-proxy v2.4.1 reads /srv/edge/app.toml and is written in C++",
       {"edge-proxy AND toml", "v2.4.1", "2.4.1", "/srv/edge/app.toml", "app.toml", "C++", "c++", "edge proxy"}},
      {"Call getUserName before parse_header", {"getUserName", "getusername", "user name", "parse_header", "parsing"}},
      {"She bought glazes for the children", {"buying a glaze", "child"}},
      {"The café serves crème brûlée", {"cafe", "CREME BRULEE"}},
      {"軟體授權放在保險櫃", {"保险柜", "授权"}},
      {"Пароль от калитки у соседа", {"калитки"}},
      {"Ο καφές στην οδό Ερμού", {"ΚΑΦΕΣ", "ερμου"}},
      {"Ёлка стоит у Фёдора", {"елка", "ФЕДОРА"}},
      {"Søren moved to Łódź, Hauptstraße 4", {"soren", "lodz", "HAUPTSTRASSE"}},
      {"Işık İstanbul'da", {"isik", "istanbul", "IŞIK"}},
      {"Mẹ sống ở Đà Nẵng", {"da nang", "mẹ"}},
      {"مُحَمَّد يسكن هنا", {"محمد"}},
      {"שָׁלוֹם לכולם", {"שלום"}},
      {"サーバーは東京にある", {"サーバー"}},
      {"The beach trip 🌊", {"🌊"}},
  };
  for (const bool alone : {true, false}) {
    for (const auto& [content, questions] : cases) {
      Index index;
      const Key key = index.add(content);
      if (!alone) add_unrelated(index);
      for (const char* question : questions) EXPECT_EQ(index.first(question), key) << question;
    }
  }
}

TEST(Keywords, TellsCloseNamesApart) {
  Index index;
  const std::vector<const char*> names = {"C", "C++", "C#", "v2.4.1", "v2.1.4", "/srv/app/edge", "/srv/edge/app"};
  for (const char* name : names) index.add(Record{.content = fmt("The loader needs {}", name)});
  for (Key key = 1; const char* name : names) EXPECT_EQ(index.first(name), key++) << name;
}

TEST(Keywords, MatchesTitlesTagsAndAliases) {
  Index index;
  add_unrelated(index);
  const Key key = index.add(
      Record{.title = "Firing schedule", .content = "Hold at 1220 degrees", .tags = {"陶艺"}, .aliases = {"cone six"}});
  for (const char* question : {"firing schedule", "陶艺", "cone six"})
    EXPECT_THAT(index.keys(question), ElementsAre(key));
}

TEST(Keywords, AnyTextIsAQuestion) {
  Index index;
  const Key key = index.add("kiln NEAR lang");
  for (const char* question : {"lang:cpp", "\"kiln", "kiln*", "NEAR(kiln lang)", "-kiln", "^kiln", "{terms}: kiln"}) {
    EXPECT_THAT(index.keys(question), ElementsAre(key)) << question;
  }
  const std::vector<std::string> pieces = {"\"",   "'",        "(",  "*",    ":",  "+",   "++",  "#",
                                           ".",    "-",        " ",  "\x1f", "1",  "a",   "B",   "\xff",
                                           "\xe5", "\xcc\x81", "塔", "月",   "🌊", "AND", {'\0'}};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases on every run.
  for (int round = 0; round < 300; ++round) {
    std::string text;
    for (size_t length = random() % 12; length > 0; --length) text += pieces[random() % pieces.size()];
    index.add(Record{.content = text});
    EXPECT_TRUE(index.engine->search(index.query(text))) << text;
  }
  EXPECT_THAT(index.keys("kiln " + std::string(1'000'000, ' ')), ElementsAre(key));
}

TEST(Keywords, SmallTalkAndUnrelatedQuestionsFindNothing) {
  Index index;
  index.add("你好，我每天都在家里做饭");
  for (const bool alone : {true, false}) {
    if (!alone) add_unrelated(index);
    for (const char* question : {"", "  ", "?", "hello", "thanks!", "你好", "好的，谢谢", "今天天气怎么样？",
                                 "What is the capital of Peru?", "鲸鱼是哺乳动物吗？"}) {
      EXPECT_THAT(index.keys(question), IsEmpty()) << question;
    }
  }
}

TEST(Keywords, MinScoreReplacesTheCutOff) {
  Index index;
  add_unrelated(index);
  Query query = index.query("piano");
  query.limit = 4;
  query.min_score = 0;
  const std::vector<Hit> hits = must(index.engine->search(query)).hits;
  ASSERT_EQ(hits.size(), 4);
  EXPECT_TRUE(std::ranges::is_sorted(hits, std::greater(), &Hit::score));
  EXPECT_LE(hits.front().score, 1);
  EXPECT_GE(hits.back().score, 0);
  EXPECT_FALSE(hits.front().similarity);
  query.min_score = hits.front().score;
  EXPECT_THAT(index.keys(query), ElementsAre(hits.front().key));
}

TEST(Passages, ALongNoteGivesThePartThatMatched) {
  std::string content = "# Handbook\n\n## Glazing\n\n```\n# Shipping\n```\n";
  for (int line = 0; line < 300; ++line) content += fmt("第 {} 行只是普通的流水记录\n", line);
  content += "灯塔项目的发布窗口是周二上午";
  Index index;
  add_unrelated(index);
  const Key key = index.add(Record{.content = content});
  for (const char* question : {"请问灯塔项目一般什么时候上线？", "handbook glazing 灯塔"}) {
    const std::vector<Hit> hits = index.search(question).hits;
    ASSERT_EQ(hits.size(), 1) << question;
    EXPECT_EQ(hits[0].key, key);
    EXPECT_EQ(hits[0].passage_end, content.size());
    EXPECT_LT(hits[0].passage_end - hits[0].passage_begin, 600);
    EXPECT_THAT(content.substr(hits[0].passage_begin), HasSubstr("灯塔项目的发布窗口是周二上午"));
  }
  EXPECT_EQ(index.search("shipping").hits.at(0).passage_begin, 0);
  EXPECT_EQ(index.search("piano").hits.at(0).passage_end, 0);
}

TEST(Passages, TextWithNoBreaksIsCutBetweenCharacters) {
  std::string content;
  for (int count = 0; count < 900; ++count) content += "塔";
  content += "🌊";
  Index index;
  index.add(Record{.content = content});
  const Hit hit = index.search("🌊").hits.at(0);
  EXPECT_GT(hit.passage_begin, 0);
  EXPECT_TRUE(is_utf8(content.substr(hit.passage_begin, hit.passage_end - hit.passage_begin)));
}

TEST(Filters, DecideWhatIsFound) {
  const Timestamp march{at("2031-03-01")};
  const Instant start = at("2031-01-01");
  std::vector<Document> documents = {
      {.record = {}},
      {.record = {.user_id = "guest"}},
      {.record = {.scope = "project:kiln"}},
      {.record = {.domain = "sessions"}},
      {.record = {.privacy = Privacy::sensitive}},
      {.record = {}, .audience = "phone"},
      {.record = {.status = Status::superseded}, .ends = at("2031-02-01")},
      {.record = {.expire_at = march}},
      {.record = {.pinned = true, .expire_at = march}},
  };
  Index index;
  for (Document& document : documents) {
    document.record.content = "kiln";
    document.starts = start;
    index.add(document);
  }
  const std::vector<std::pair<Filter, std::vector<Key>>> cases = {
      {{}, {1, 3, 9}},
      {{.user_id = "guest"}, {2}},
      {{.scopes = std::set<std::string>{"project:kiln"}}, {3}},
      {{.scopes = std::set<std::string>{}}, {}},
      {{.domains = std::set<std::string>{"sessions"}, .sessions = true}, {4}},
      {{.ceiling = Privacy::sensitive}, {1, 3, 5, 9}},
      {{.viewer = "phone"}, {1, 3, 6, 9}},
      {{.history = true}, {1, 3, 7, 8, 9}},
      {{.as_of = start}, {1, 3, 7, 8, 9}},
      {{.as_of = at("2031-02-01")}, {1, 3, 8, 9}},
      {{.as_of = at("2031-03-05"), .history = true}, {1, 3, 7, 8, 9}},
      {{.as_of = at("2030-12-31"), .history = true}, {}},
  };
  index.reopen();
  for (auto [filter, expected] : cases) {
    filter.now = index.filter.now;
    EXPECT_THAT(index.keys({.text = "kiln", .filter = filter}), UnorderedElementsAreArray(expected));
    for (Key key = 1; const Document& document : documents) {
      EXPECT_EQ(filter.admits(document), std::ranges::contains(expected, key++));
    }
  }
  EXPECT_THAT(index.engine->scopes(index.filter), ElementsAre("global", "project:kiln"));
}

TEST(Ranking, WeighsImportanceStatusAndScope) {
  Index index;
  const char* content = "The kiln is fired on Fridays";
  index.add(Record{.content = content, .importance = 0.9});
  index.add(Record{.content = content});
  index.add(Record{.content = content, .status = Status::proposed});
  index.add(Record{.content = content, .scope = "project:other", .status = Status::unverified});
  index.add(Record{.content = content, .scope = "project:other", .status = Status::unverified, .importance = 0});
  index.add(Record{.content = "Tea is kept in the blue tin", .importance = 1});
  Query query = index.query("When is the kiln fired?");
  query.lowered_scopes = {"project:other"};
  EXPECT_THAT(index.keys(query), ElementsAre(1, 2, 3, 4, 5));
}

TEST(Ranking, PrefersTheSpeakerWhoIsAskedAbout) {
  for (const auto& [speaker, other] : {std::pair("Ana", "Ben"), {"小王", "老李"}}) {
    Index index;
    const auto say = [&](const char* name, const std::string& words) {
      return index.add(Record{.content = fmt("{}: {}", name, words), .source = "call"});
    };
    for (int turn = 0; turn < 10; ++turn) say(turn % 2 == 0 ? speaker : other, fmt("point {}", turn));
    const Key own = say(speaker, fmt("{}, I took up pottery", other));
    for (int turn = 0; turn < 6; ++turn) say(turn % 2 == 0 ? other : speaker, fmt("aside {}", turn));
    say(other, fmt("{}, I took up pottery", speaker));
    EXPECT_EQ(index.first(fmt("Did {} take up pottery?", speaker)), own);
  }
}

TEST(Ranking, FactsThatOneClientSavedInARowAreNoConversation) {
  Index index;
  const Key dashboard = index.add(Record{.content = "Dashboard: https://stats.test/view?id=4", .source = "chat"});
  index.add(Record{.content = "Allergy: peanuts", .source = "chat"});
  const Key question = index.add(Record{.content = "Is the boiler insured?", .source = "chat"});
  index.add(Record{.content = "I play the oboe", .source = "chat"});
  EXPECT_THAT(index.keys("dashboard"), ElementsAre(dashboard));
  EXPECT_THAT(index.keys("boiler"), ElementsAre(question));
}

TEST(Ranking, CountsWordsOfTheSameConversation) {
  Index index;
  const auto say = [&](const char* turn, const char* source, const char* time) {
    return index.add(Record{.content = turn, .source = source}, time);
  };
  const Key opening = say("Ana: Now about the greenhouse.", "call", "2030-01-01T09:00:00Z");
  const Key in_context = say("Ben: The budget is 900", "call", "2030-01-01T09:01:00Z");
  say("Ana: Fine.", "call", "2030-01-01T09:01:30Z");
  say("Ben: The budget is 400", "call", "2030-01-01T15:00:00Z");
  say("Ben: The budget is 700", "mail", "2030-01-01T09:02:00Z");
  std::vector<Key> budgets = index.keys("greenhouse budget");
  std::erase(budgets, opening);
  EXPECT_EQ(budgets.at(0), in_context);
}

TEST(Neighbours, ShareWords) {
  Index index;
  add_unrelated(index);
  const Key same = index.add("偏好双引号");
  const auto near = [&](const char* content) {
    return must(index.engine->neighbours({.content = content}, index.filter, 1, Engine::By::words_and_meaning));
  };
  EXPECT_EQ(near("代码里统一用双引号").at(0).key, same);
  EXPECT_GT(near("代码里统一用双引号").at(0).overlap, 0.3);
  EXPECT_LT(near("代码里统一用双引号").at(0).overlap, 1);
  EXPECT_EQ(near("偏好双引号。").at(0).overlap, 1);
  EXPECT_THAT(near("zebra"), IsEmpty());
}

TEST(Storage, KeepsChangesAcrossARestart) {
  Index index;
  index.add("the spare kiln is called Heron");
  index.add("the main kiln is called Crane");
  index.add("the old kiln is called Stork");
  index.remove(2);
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT(index.keys("kiln"), UnorderedElementsAre(1, 3));
    EXPECT_THAT(index.keys("crane"), IsEmpty());
    EXPECT_THAT(index.engine->contents(), ElementsAre(Identity{1, 7}, Identity{3, 7}));
    index.reopen();
  }
  EXPECT_EQ(index.health().state, IndexState::degraded);
  EXPECT_THAT(index.health().detail, HasSubstr("No embedding model"));
}

TEST(Storage, ADamagedDatabaseIsMadeAnew) {
  for (const size_t sound_bytes : {0UL, 4'096UL, 20'480UL}) {
    Index index;
    add_unrelated(index);
    index.close();
    std::string bytes = must(read_file(index.folder / "passages.db")).value();
    bytes.replace(sound_bytes, bytes.size(), bytes.size() - sound_bytes, 'x');
    must(write_file(index.folder / "passages.db", bytes, Sync::no));
    index.reopen();
    EXPECT_THAT(index.engine->contents(), IsEmpty());
    const Key key = index.add("kiln");
    EXPECT_EQ(index.first("kiln"), key);
  }
}

TEST(Storage, ErasingFailsWhileAnotherProgramReadsTheOldText) {
  Index index;
  const Key key = index.add("zugzwang");
  auto reader = must(sql::Database::open(index.folder / "passages.db", sql::Durability::rebuildable));
  must(reader.script("BEGIN; SELECT * FROM texts"));
  index.remove(key);
  EXPECT_EQ(index.engine->erase_removed().error_or(Error{Code::internal}).code, Code::unavailable);
}

TEST(Storage, ErasingLeavesNoTraceOfRemovedText) {
  Index index;
  const Key key = index.add("the spare kiln is called zugzwang");
  add_unrelated(index);
  index.remove(key);
  must(index.engine->erase_removed());
  for (const auto& file : std::filesystem::directory_iterator(index.folder.path())) {
    EXPECT_FALSE(must(read_file(file.path())).value().contains("zugzwang")) << file.path();
  }
  EXPECT_THAT(index.keys("piano"), Not(IsEmpty()));
}

}  // namespace
}  // namespace memoor::search
