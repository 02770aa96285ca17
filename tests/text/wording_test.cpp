#include "text/wording.hpp"

#include <random>

#include "helpers/testing.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using Cases = std::vector<std::array<const char*, 2>>;

void expect_both_ways(WordingMatch expected, const Cases& cases) {
  for (const auto& [one, other] : cases) {
    EXPECT_EQ(compare_wording(one, other), expected) << one << " | " << other;
    EXPECT_EQ(compare_wording(other, one), expected) << other << " | " << one;
  }
}

/// Model-labelled pairs: `same`, `changed`, or else both true.
std::vector<Json> labelled_pairs() {
  const std::string lines = must(read_file("text/wording_pairs.jsonl")).value();
  std::vector<Json> pairs;
  for (const auto line : split(trim(lines), '\n')) pairs.push_back(Json::parse(line));
  return pairs;
}

TEST(Wording, NeverMergesDifferentFacts) {
  for (const Json& pair : labelled_pairs()) {
    if (pair["same"]) continue;
    const std::string first = pair["first"], second = pair["second"];
    EXPECT_FALSE(same_words(first, second)) << pair;
  }
}

TEST(Wording, FlagsChangesInEachLanguage) {
  for (const bool chinese : {false, true}) {
    double changed = 0, flagged = 0, clashing = 0, both_true = 0, false_clashes = 0;
    for (const Json& pair : labelled_pairs()) {
      const std::string first = pair["first"], second = pair["second"];
      if (std::ranges::any_of(first, [](char byte) { return (byte & 0xFF) > 0xE3; }) != chinese) continue;
      const WordingMatch verdict = compare_wording(first, second);
      if (pair.value("changed", false)) {
        ++changed;
        flagged += verdict >= WordingMatch::related ? 1 : 0;
        clashing += verdict == WordingMatch::clash ? 1 : 0;
      } else {
        ++both_true;
        false_clashes += verdict == WordingMatch::clash ? 1 : 0;
      }
    }
    SCOPED_TRACE(chinese ? "Chinese" : "English");
    EXPECT_GE(flagged / changed, 0.95);
    EXPECT_GE(clashing / changed, 0.6);
    EXPECT_LE(false_clashes / both_true, 0.05);
  }
}

TEST(Wording, RepeatsAndClashesShareAKey) {
  const auto share_key = [](std::string_view older, std::string_view newer, uint64_t seed) {
    return std::ranges::any_of(wording_keys(newer, 1), [&](const WordingKey& key) {
      return key.use != WordingKey::Use::clash_if_older &&
             std::ranges::contains(wording_keys(older, seed), key.hash, &WordingKey::hash);
    });
  };
  for (const Json& pair : labelled_pairs()) {
    const std::string first = pair["first"], second = pair["second"];
    for (const auto& [older, newer] : {std::pair(first, second), std::pair(second, first)}) {
      if (compare_wording(older, newer) < WordingMatch::clash) continue;
      EXPECT_TRUE(share_key(older, newer, 1)) << older << " | " << newer;
      EXPECT_FALSE(share_key(older, newer, 2)) << older << " | " << newer;
    }
  }
}

TEST(Wording, OneStatementWithAnotherValueOrSenseClashes) {
  expect_both_ways(WordingMatch::clash, {{"上传上限是 20 MB", "上传上限是 200 MB"},
                                         {"周末允许部署", "周末不允许部署"},
                                         {"The pin is version 1.1", "The pin is version 1.10"},
                                         {"The default shell is fish", "The default shell is bash"},
                                         {"Tom smokes", "Tom doesn't smoke"},
                                         {"Lint before you build", "Lint after you build"}});
}

TEST(Wording, AnAnnouncedChangeClashesWithTheOldValueHoweverThatWasPut) {
  EXPECT_EQ(compare_wording("每周二下午三点开例会", "例会改到每周四下午两点"), WordingMatch::clash);
  EXPECT_EQ(
      compare_wording("Lantern launches on March 3, 2027", "The Lantern launch has been postponed to May 5, 2027"),
      WordingMatch::clash);
  EXPECT_NE(compare_wording("每周四下午两点开例会", "例会改到每周四下午两点"), WordingMatch::clash);
  EXPECT_NE(compare_wording("每周二下午三点开家长会", "例会改到每周四下午两点"), WordingMatch::clash);
  EXPECT_NE(compare_wording("Heron launches on March 3", "The Lantern launch moved to May 5"), WordingMatch::clash);
}

TEST(Wording, FactsThatCanBothHoldAreOnlyRelated) {
  expect_both_ways(WordingMatch::related,
                   {{"shelf A holds cups", "shelf B holds cups"},
                    {"Room 4 is free", "Room 5 is free"},
                    {"Call the readAll hook", "Call the readall hook"},
                    {"Ann owns the laptop", "Ann has the laptop"},
                    {"The intern is able to delete production", "The intern is allowed to delete production"},
                    {"The backups run on Fridays", "Backups run on Fridays"},
                    {"下午三点十分开会", "下午三点开会"},
                    {"I walked 5 km", "I walked 8 km"},
                    {"Lantern uses PostgreSQL for orders", "Lantern uses Redis for sessions"},
                    {"偏好双引号", "代码里统一用双引号"}});
}

TEST(Wording, EventsAndRelativeDaysAreTiedToWhenTheyAreSaid) {
  for (const char* text :
       {"Took my pills", "My son walked to school", "I am off tomorrow", "吃了药", "明天休假", "dentist tmrw",
        "Dentist on Friday", "Back in 2 weeks", "三天后复查", "月底交报告", "血压 120/80", "下午三点开会"}) {
    EXPECT_TRUE(is_time_dependent(text)) << text;
  }
  for (const char* text : {"I like fried rice", "Rent is paid monthly", "Moved here in May 2019", "我不吃香菜",
                           "Gym on Fridays", "The shop opens at 9:00", "每天七点起床", "Standup is at 9:30"}) {
    EXPECT_FALSE(is_time_dependent(text)) << text;
  }
}

TEST(Wording, TextsWithNothingInCommonAreUnrelated) {
  expect_both_ways(WordingMatch::unrelated,
                   {{"I am in the garden", "I am on the board"}, {"我的猫很胖", "我的车很旧"}, {"", ""}, {"...", "!"}});
}

TEST(Wording, ADocumentIsTheSameOnlyAsItself) {
  std::string document;
  while (document.size() < 1'000'000) document += "The kiln fires at dawn. 窑在清晨点火。";
  EXPECT_EQ(compare_wording(document, document + "\n"), WordingMatch::same);
  EXPECT_EQ(compare_wording(document + "It is blue.", document + "It is red."), WordingMatch::related);
}

TEST(Wording, AnAddedNumberIsNeverLostWhateverSurroundsIt) {
  const auto pieces = split(
      "a |the |is |of |by |to |not |my |like |every |March |3 |pm |am |9:30 |week |and |kept |'s |, |. "
      "|\"|`|(|?|$|\n|\xff|"
      "的|是|在|不|我|十|万|点|半|月|第|每|把|被|了|下午",
      '|');
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the same cases in every run.
  const auto noise = [&] {
    std::string text;
    for (size_t count = random() % 7; count > 0; --count) text += pieces[random() % pieces.size()];
    return text;
  };
  for (int round = 0; round < 5000; ++round) {
    const std::string start = noise(), end = noise();
    std::string longer = start;
    longer.append(" 4711 ").append(end);
    ASSERT_NE(compare_wording(longer, start + end), WordingMatch::same) << longer;
  }
}

}  // namespace
}  // namespace memoor
