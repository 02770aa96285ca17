#include "cli/terminal.hpp"

#include "helpers/testing.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

std::string text_of(std::u32string_view characters) {
  std::string text;
  for (const char32_t character : characters) append_char(text, character);
  return text;
}

TEST(Harmless, SpellsOutWhatWouldDriveATerminal) {
  EXPECT_EQ(sanitize("a\x1b[2Jb\rc\bd\x7f"), "a<U+001B>[2Jb<U+000D>c<U+0008>d<U+007F>");
  EXPECT_EQ(sanitize(text_of(std::u32string{0x9B, 0x202E, 0xE0041})), "<U+009B><U+202E><U+E0041>");
}

TEST(Harmless, LeavesOrdinaryText) {
  const std::string text = "灯塔\tcafé 👩‍👧\nשלום";
  EXPECT_EQ(sanitize(text), text);
  EXPECT_EQ(sanitize("one\r\ntwo"), "one\ntwo");
  EXPECT_EQ(sanitize_line("one\r\ntwo\tthree"), "one two three");
}

TEST(Harmless, KeepsTheValueOfJson) {
  std::u32string every;
  for (char32_t character = 0; character < 0x2100; ++character) every += character;
  const Json value = {{"text", text_of(every + U"\U000E0041🌊")}};
  const std::string shown = sanitize_json(dump(value, 2));
  EXPECT_EQ(must(parse_json(shown)), value);
  EXPECT_EQ(sanitize(shown), shown);
}

TEST(Width, CountsColumns) {
  EXPECT_EQ(display_width("a灯塔，🌊"), 9);
  EXPECT_EQ(display_width("e\u0301"), 1);
}

TEST(Width, ShortensBetweenCharacters) {
  const std::string text = "灯塔 light 🌊 塔";
  for (size_t columns = 1; columns < display_width(text); ++columns) {
    const std::string cut = shorten(text, columns);
    EXPECT_TRUE(is_utf8(cut) && cut.ends_with("…")) << cut;
    EXPECT_THAT(display_width(cut), testing::AnyOf(columns, columns - 1));
  }
  EXPECT_EQ(shorten(text, display_width(text)), text);
}

TEST(ShellWord, QuotesOnlyWhatNeedsIt) {
  EXPECT_EQ(shell_quote("notes/灯塔-1.md"), "notes/灯塔-1.md");
  EXPECT_EQ(shell_quote("it's $HOME"), R"('it'\''s $HOME')");
}

}  // namespace
}  // namespace memoor::cli
