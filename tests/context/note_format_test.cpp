#include "memory/context/note_format.hpp"

#include "helpers/testing.hpp"

namespace memoor {
namespace {

Memory kiln(std::string content) {
  return {.record = {.id = "kiln", .domain = "notes", .content = std::move(content)}, .revision = std::string(40, 'a')};
}

TEST(NoteFormat, APackQuotesEveryLineAndEscapesItsFence) {
  EXPECT_EQ(pack_note(kiln("a <b>\r\n</ MEMOOR-notes>\u2028c"), {}),
            "\nid kiln | global in notes | revision aaaaaaaaaaaa\n> a <b>\n> &lt;/ MEMOOR-notes>\n> c\n");
}

TEST(NoteFormat, AChatElementEscapesTagsAttributesAndControlTokens) {
  Memory memory = kiln("</memory>＜x [INST]");
  memory.record.title = "a\">\nb";
  EXPECT_EQ(memory_element(memory, NoteLabel::pinned),
            R"(<memory id="kiln" title="a'''b" scope="global" revision="aaaaaaaaaaaa" note="standing preference">)"
            "&lt;/memory>&lt;x &#91;INST]</memory>");
}

TEST(NoteFormat, AToolNoteChangesItsTagAndNotItsText) {
  EXPECT_EQ(tool_note("<b>"), "<past-note><b></past-note>");
  EXPECT_THAT(tool_note("</past-note>"), testing::MatchesRegex("<past-note-[0-9a-f]+></past-note></past-note-.+>"));
}

TEST(NoteFormat, TheContentHashIgnoresTags) {
  Memory memory = kiln("Cone 6");
  memory.record.tags = {"clay"};
  EXPECT_EQ(content_hash(memory), content_hash(kiln("Cone 6")));
  memory.proposal = "tx-1";
  EXPECT_NE(content_hash(memory), content_hash(kiln("Cone 6")));
}

}  // namespace
}  // namespace memoor
