#include "text/code_fences.hpp"

#include "helpers/testing.hpp"

namespace memoor {
namespace {

using testing::ElementsAre;

/// A character for each line: `#` for code, and `.` for text.
std::string code_map(std::string_view text, UnclosedFence unclosed = UnclosedFence::text) {
  std::string map;
  for (const bool is_code : fenced_lines(split_lines(text), unclosed)) map += is_code ? '#' : '.';
  return map;
}

TEST(CodeFences, CloseOnlyWithTheSameCharacterAndAtLeastTheSameLength) {
  EXPECT_EQ(code_map("a\n````md\n```\nb\n```\n````\nc"), ".#####.");
  EXPECT_EQ(code_map("~~~\n```\n~~~\na\n```"), "###..");
  EXPECT_EQ(code_map("```\r\na\r\n`````  \r\nb"), "###.");
  EXPECT_EQ(code_map("``\na\n``"), "...");
}

TEST(CodeFences, HaveAnInfoStringOnlyWhenTheyOpen) {
  EXPECT_EQ(code_map("```\n```sh\na\n```\nb"), "####.");
  EXPECT_EQ(code_map("```a``` is inline\nb\n```"), "...");
  EXPECT_EQ(read_fence("~~~ c++ `x` ").value().info, "c++ `x`");
}

TEST(CodeFences, StartInTheFirstFourColumns) {
  EXPECT_EQ(code_map("   ```\n    ```\n```\na"), "###.");
  EXPECT_EQ(code_map("1. ```sh\n   a\n- ```\n   ```\nb"), "####.");
  EXPECT_EQ(code_map("a ```\nb\n```"), "...");
}

TEST(CodeFences, ThatAreNeverClosedAreTextOrCodeAsTheCallerAsks) {
  const std::string_view text = "a\n````\n```\nb\n```\nc";
  EXPECT_EQ(code_map(text), "..###.");
  EXPECT_EQ(code_map(text, UnclosedFence::code), ".#####");
  EXPECT_TRUE(has_unclosed_fence(split_lines(text)));
  EXPECT_FALSE(has_unclosed_fence(split_lines("````\n```\n````")));
}

TEST(CodeFences, InAChatMayStartAndEndAnywhere) {
  EXPECT_THAT(split_around_code("Fix ```js\na()``` and ```b``` now"), ElementsAre("Fix ", " and ", " now"));
  EXPECT_THAT(split_around_code("a\n````\n```\nb\n```\n````\nc"), ElementsAre("a\n", "\nc"));
  EXPECT_THAT(split_around_code("> ~~~\n> a\n> ~~~\nb"), ElementsAre("> ", "\nb"));
  for (const char* text : {"好的~~~ 窑温多少~~~", "a ```\nb", ""})
    EXPECT_THAT(split_around_code(text), ElementsAre(text));
}

TEST(CodeFences, AroundAWholeAnswerAreRemoved) {
  EXPECT_EQ(without_outer_fences("\n````md\n```\na\n```\n````\n"), "```\na\n```\n");
  EXPECT_EQ(without_outer_fences("```json\n{}```"), "{}");
  EXPECT_EQ(without_outer_fences("```\n```"), "");
  for (const char* text : {"a\n```\nb\n```", "```\na", "```", ""}) EXPECT_EQ(without_outer_fences(text), text);
}

TEST(CodeFences, AreWrittenLongerThanAnyInTheCode) {
  EXPECT_EQ(fence_for("a `b`"), "```");
  EXPECT_EQ(fence_for("```\na ````"), "`````");
}

}  // namespace
}  // namespace memoor
