#include "support/bad_characters.hpp"

#include "helpers/testing.hpp"
#include "support/json.hpp"

namespace memoor {
namespace {

using namespace std::string_literals;

TEST(BadCharacters, CostOnlyThemselves) {
  EXPECT_EQ(repair_text("caf\xe9 窑"), "caf\uFFFD 窑");
  EXPECT_EQ(repair_text("one\0two"s), "one\uFFFDtwo");
  EXPECT_EQ(repair_text("cut \xe7\xaa"), "cut \uFFFD");
  EXPECT_EQ(repair_text("\uFEFF窑 🌊 \uFFFD"), "\uFEFF窑 🌊 \uFFFD");
  EXPECT_EQ(find_bad_character("窑\0\xff"s), 3U);
  EXPECT_FALSE(has_bad_character("窑 \uFFFD"));
}

TEST(BadCharacters, HaveALimitThatGrowsWithTheText) {
  const std::string three = "\xe9 \xe9 \xe9 ", four = three + "\xe9";
  EXPECT_FALSE(is_unreadable(three));
  EXPECT_TRUE(is_unreadable(four));
  EXPECT_TRUE(is_unreadable("\xb1\xb8"));
  EXPECT_FALSE(is_unreadable(four + std::string(1'000, '.')));
  EXPECT_FALSE(is_unreadable("\xe9 \uFFFD\uFFFD\uFFFD\uFFFD"));
  EXPECT_TRUE(is_unreadable("\xff\xfek\0i\0l\0n\0"s));
}

TEST(BadCharacters, InJsonAreReplaced) {
  EXPECT_EQ(must(parse_json(R"("a\ud83d b \uDE00")")), "a\uFFFD b \uFFFD");
  EXPECT_EQ(must(parse_json(R"("\ud83d\ud83c\udf0a\ud55c")")), "\uFFFD🌊한");
  EXPECT_EQ(must(parse_json(R"("C:\\ud83d")")), R"(C:\ud83d)");
  EXPECT_EQ(must(parse_json("\"caf\xe9\"")), "caf\uFFFD");
  EXPECT_THAT(refusal(parse_json("\"\xb2\xd6\xbf\xe2\xb1\xb8\xb7\xdd\"")).message, testing::HasSubstr("UTF-8"));
}

}  // namespace
}  // namespace memoor
