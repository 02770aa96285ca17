#include "record/record.hpp"

#include "helpers/testing.hpp"

namespace memoor {
namespace {

TEST(Scope, HasOneSpelling) {
  EXPECT_EQ(must(parse_scope(" Global ")), "global");
  EXPECT_EQ(must(parse_scope("Project： Lantern 灯塔")), "project:lantern 灯塔");
  EXPECT_TRUE(parse_scope("project:" + std::string(199, 'a') + "塔"));
  EXPECT_FALSE(parse_scope("project:" + std::string(201, 'a')));
  for (const char* text : {"", "lantern", "project:", "project:a,b", "project:a\nb"})
    EXPECT_FALSE(parse_scope(text)) << text;
}

TEST(Content, KeepsItsIndentationAndLosesOuterBlankLines) {
  EXPECT_EQ(normalize_content(" \r\n\r\n    code\r\n\rtext  \n\n"), "    code\n\ntext");
  EXPECT_EQ(repeat_key(" Cafe\u0301.\n"), repeat_key("café"));
  EXPECT_NE(repeat_key("20 MB"), repeat_key("20 Mb"));
}

TEST(Expiry, HoldsThroughItsDayAndSparesPinnedRecords) {
  Record record{.expire_at = parse_timestamp("2026-09-11")};
  EXPECT_EQ(format_instant(record.expires().value()), "2026-09-11T23:59:59Z");
  record.pinned = true;
  EXPECT_FALSE(record.expires());
}

}  // namespace
}  // namespace memoor
