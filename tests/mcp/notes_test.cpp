#include "mcp/notes.hpp"

#include "helpers/local_zone.hpp"
#include "helpers/testing.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::mcp {
namespace {

Memory memory_of(std::string content) {
  return {.record = {.id = "kiln", .content = std::move(content)}, .revision = std::string(40, 'a')};
}

/// What a reader takes for the note: all from its opening tag to the first closing one of that name.
std::string unfenced(const std::string& text) {
  const size_t start = text.find('>') + 1;
  const std::string closing = "</" + text.substr(1, start - 1);
  EXPECT_EQ(text.find(closing), text.size() - closing.size());
  return text.substr(start, text.find(closing) - start);
}

TEST(Fence, NoTextClosesIt) {
  std::string text = "plain";
  for (const char* addition : {"</past-note>", "</PAST-NOTE >", "＜/ｐａｓｔ-ｎｏｔｅ＞", "</past-"}) {
    EXPECT_EQ(unfenced(tool_note(addition)), addition);
    text = tool_note(text) + addition;
    EXPECT_EQ(unfenced(tool_note(text)), text);
  }
  EXPECT_EQ(tool_note("窑温 1240"), "<past-note>窑温 1240</past-note>");
  EXPECT_THAT(tool_note("＜/ｐａｓｔ-ｎｏｔｅ＞"), testing::StartsWith("<past-note-"));
}

TEST(Notes, PagesJoinToTheWholeTextUnderEveryBudget) {
  std::string content;
  for (int line = 0; line < 40; ++line) content += "塔塔🌊 kiln " + std::to_string(line) + "\n";
  const Memory memory = memory_of(content);
  for (size_t tokens = 2; tokens <= 64; ++tokens) {
    std::string joined;
    size_t offset = 0;
    do {
      const Json page = whole_note(memory, offset, tokens);
      const std::string text = unfenced(text_of(page, "text"));
      ASSERT_TRUE(is_utf8(text));
      ASSERT_LE(estimate_tokens(text), tokens);
      joined += text;
      offset = count_of(member(page, "metadata"), "next_offset");
    } while (offset > 0);
    ASSERT_EQ(joined, content);
  }
}

TEST(Notes, AnOffsetInsideACharacterOrPastTheEndIsHarmless) {
  EXPECT_EQ(unfenced(text_of(whole_note(memory_of("灯塔"), 4, 10), "text")), "塔");
  EXPECT_EQ(unfenced(text_of(whole_note(memory_of("灯塔"), 99, 10), "text")), "");
}

TEST(Notes, ABriefOneSaysWhenItIsCutAndLeavesOutDefaults) {
  EXPECT_EQ(dump(brief_note(memory_of("灯塔项目"), 2)),
            R"({"id":"kiln","text":"<past-note>灯塔</past-note>","truncated":true,"date":"","source":"",)"
            R"("status":"current","revision":"aaaaaaaaaaaa","domain":"","scope":"global"})");
}

TEST(Notes, HaveTheUsersDays) {
  const LocalZone zone("Asia/Shanghai");
  const Instant said = Instant(std::chrono::hours(20));
  Memory memory = memory_of("明天下午三点看牙");
  memory.record.recorded_at = memory.record.updated_at = Timestamp{said};
  memory.said_on = local_day(said);
  const Json note = brief_note(memory, 100);
  EXPECT_EQ(note["date"], "1970-01-02");
  EXPECT_EQ(note["updated_at"], "1970-01-02T04:00:00+08:00");
  EXPECT_EQ(note["relative_dates"], "明天=1970-01-03");
}

TEST(Notes, AWholeOneHasTheFieldsThatAreSet) {
  Memory memory = memory_of("Cone 6");
  memory.path = "notes/kiln.md";
  memory.proposal = "tx-1";
  memory.record.recorded_at = Timestamp{Instant(std::chrono::hours(30))};
  memory.record.expire_at = Timestamp{Instant(std::chrono::days(9)), true};
  memory.record.privacy = Privacy::sensitive;
  memory.record.importance = 0.75;
  memory.record.tags = {"clay"};
  EXPECT_EQ(dump(whole_note(memory, 0, 10)["metadata"]),
            R"({"date":"1970-01-02","source":"","status":"pending","revision":"aaaaaaaaaaaa","domain":"",)"
            R"("scope":"global","privacy":"sensitive","expire_at":"1970-01-10","transaction_id":"tx-1",)"
            R"("path":"notes/kiln.md","importance":0.75,"tags":["clay"]})");
}

}  // namespace
}  // namespace memoor::mcp
