#include "helpers/testing.hpp"
#include "importers/import_job.hpp"
#include "support/text.hpp"

namespace memoor::importers {
namespace {

using testing::ElementsAre;

/// Each memory as `[date] {title} text`, and each line that is skipped as `!` and its number.
std::vector<std::string> entries_of(std::string_view text) {
  std::vector<std::string> entries;
  must(each_list_item(text, Json::object(), [&](size_t line, Result<Json> memory) {
    const auto part = [&](const char* name, char open, char close) {
      return memory->contains(name) ? fmt("{}{}{} ", open, text_of(*memory, name), close) : "";
    };
    entries.push_back(memory ? part("recorded_at", '[', ']') + part("title", '{', '}') + text_of(*memory, "content")
                             : fmt("!{}", line));
    return Result<>();
  }));
  return entries;
}

TEST(List, TakesNoShortFactForAHeading) {
  EXPECT_THAT(entries_of("Vegetarian\n[2025-03-01] - Works night shifts.\n不吃香菜\n[2025-04-02] - 周末去爬山。\n"
                         "Lives in Leeds\n- Owns a bicycle"),
              ElementsAre("Vegetarian", "[2025-03-01] Works night shifts.", "不吃香菜", "[2025-04-02] 周末去爬山。",
                          "Lives in Leeds", "Owns a bicycle"));
  EXPECT_THAT(entries_of("Left-handed\n- Tea\n- Jazz"), ElementsAre("Left-handed", "Tea", "Jazz"));
  EXPECT_THAT(entries_of("**I cycle.**\nOwns a kiln\n**Vegetarian**\n**Left-handed**"),
              ElementsAre("**I cycle.**", "Owns a kiln", "**Vegetarian**", "**Left-handed**"));
}

TEST(List, KeepsANumberOrDashThatIsPartOfTheText) {
  const std::vector<std::string> lines = {"3、4月份我在上海出差",  "5、6月份在北京",     "3.5 mm jack",
                                          "1) is what I chose",    "-5°C in winter",     "2024. It was a good year",
                                          "2025. It was not",      "-Wall is always on", "三、四点钟喝茶",
                                          "(2) cats live with me", "+44 is my code",     "12. Dezember"};
  EXPECT_EQ(entries_of(join(lines, "\n")), lines);
  for (const std::string& line : lines) EXPECT_THAT(entries_of(line), ElementsAre(line));
  EXPECT_THAT(entries_of("1、吃素\n2、养猫\n6、7月份出差"), ElementsAre("吃素", "养猫", "6、7月份出差"));
  EXPECT_THAT(entries_of("1. Tea\n2024. A good year\n2. 3.5 mm jack"),
              ElementsAre("Tea", "2024. A good year", "3.5 mm jack"));
}

TEST(List, DropsTheMarkersOfARealList) {
  for (const char* list : {"1. A\n2. B", "1.A\n2.B", "1) A\n2) B", "1、A\n2、B", "（1）A\n（2）B", "一、A\n二、B",
                           "① A\n② B", "1．A\n2．B", "1. A\n1. B", "41. A\n42. B", "1. A\n\n4. B", "* A\n* B",
                           "•\tA\n•\tB", "– A\n– B", "\u3000· A\r\n\u3000· B\r\n"}) {
    EXPECT_THAT(entries_of(list), ElementsAre("A", "B")) << list;
  }
  EXPECT_THAT(entries_of("-likes tea\n-不吃香菜\n-5°C is fine"), ElementsAre("likes tea", "不吃香菜", "-5°C is fine"));
  EXPECT_THAT(entries_of("7. [2025-03-01]. Likes tea"), ElementsAre("[2025-03-01] Likes tea"));
  std::string long_list;
  for (int number = 1; number <= 2'200; ++number) long_list += fmt("{}. Cup\n", number);
  EXPECT_EQ(entries_of(long_list), std::vector<std::string>(2'200, "Cup"));
}

TEST(List, TitlesEntriesWithTheirRealHeadings) {
  for (const char* heading :
       {"## Food", "Food:", "**Food**", "**Food:**", "### **Food**", "Food", "【Food】", "*Food*"}) {
    EXPECT_THAT(entries_of(fmt("{}\n- Tea\n- Rice", heading)), ElementsAre("{Food} Tea", "{Food} Rice")) << heading;
  }
  EXPECT_THAT(entries_of("Ann\n- Tea\nBob\n- Tea\nI have a cat"),
              ElementsAre("{Ann} Tea", "{Bob} Tea", "I have a cat"));
  EXPECT_THAT(entries_of("**I am vegetarian**\nOwns a kiln"), ElementsAre("**I am vegetarian**", "Owns a kiln"));
  EXPECT_THAT(entries_of("Food:\n- Tea\nLives in Leeds"), ElementsAre("{Food} Tea", "Lives in Leeds"));
  EXPECT_THAT(entries_of("饮食：\n吃素\n\n住在杭州"), ElementsAre("{饮食} 吃素", "住在杭州"));
  EXPECT_THAT(entries_of("Ann\n- Tea\n- May\n\nBob\n- Beer\n- June"),
              ElementsAre("{Ann} Tea", "{Ann} May", "{Bob} Beer", "{Bob} June"));
  EXPECT_THAT(entries_of("## Ann\n### Birthday\n- 3 May\n## Empty\n## C#\n- Daily"),
              ElementsAre("{Ann / Birthday} 3 May", "!4", "{C#} Daily"));
}

TEST(List, ReadsWhatChatsWrite) {
  EXPECT_THAT(entries_of("Sure! Here’s what I remember about you:\n\n### 1. Personal\n- **Name:** Ann\n- Two cats:\n"
                         "  - Mochi\n\n---\n\nLet me know if you'd like me to update or forget anything."),
              ElementsAre("!1", "{1. Personal} **Name:** Ann", "{1. Personal} Two cats:\n  - Mochi", "!10"));
  EXPECT_THAT(entries_of("```\nInstructions\n[unknown] - No emoji.\n\nCareer\n[2025-01-02] - A potter.\n```"),
              ElementsAre("{Instructions} No emoji.", "[2025-01-02] {Career} A potter."));
  EXPECT_THAT(
      entries_of(
          "好的，以下是我记住的关于你的信息：\n\n一、基本信息\n1. 住在杭州\n2. 养猫\n\n二、饮食习惯\n1. 不吃香菜\n\n"
          "如果需要修改或删除，请告诉我。"),
      ElementsAre("!1", "{基本信息} 住在杭州", "{基本信息} 养猫", "{饮食习惯} 不吃香菜", "!10"));
  EXPECT_THAT(entries_of("*   **Work:** A potter.\n    *   Fires on Fridays.\n*   Cycles."),
              ElementsAre("**Work:** A potter.\n    *   Fires on Fridays.", "Cycles."));
}

TEST(List, KeepsAllThatFollowsAPrivateHeadingPrivate) {
  std::vector<std::string> levels;
  must(each_list_item("Private:\n- A\nSees Sam on Fridays.\n# Confidential\n## Work\n- B\n# Open\n- C", Json::object(),
                      [&](size_t, Result<Json> memory) {
                        levels.push_back(text_of(*memory, "privacy"));
                        return Result<>();
                      }));
  EXPECT_THAT(levels, ElementsAre("sensitive", "sensitive", "sensitive", ""));
}

}  // namespace
}  // namespace memoor::importers
