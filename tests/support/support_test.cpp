#include "helpers/testing.hpp"
#include "support/fields.hpp"
#include "support/json.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Log, LeavesOutTheNameOfANote) {
  testing::internal::CaptureStderr();
  log(LogLevel::error, "Could not write /vault/domains/my diagnosis 诊断-k3x9.md: No space left on device.");
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("write /vault/domains/….md: No space"));
}

TEST(Time, ReadsTheSpellingsThatPeopleUse) {
  for (const char* text : {"2026-09-01", "2026/9/1", "2026.9.1", "2026年9月1日", "２０２６－０９－０１", "1 Sep 2026",
                           "September 1st, 2026", "Tuesday, Sept. 1, 2026", "01-Sep-2026"}) {
    EXPECT_EQ(format_timestamp(parse_timestamp(text).value()), "2026-09-01") << text;
  }
  for (const char* text : {"2026-09-01T13:30:00Z", "2026-09-01 13:30", "2026-09-01T21:30:00.250+08:00",
                           "2026-09-01 1:30 PM", "2026-09-01T08:30-0500"}) {
    EXPECT_EQ(format_timestamp(parse_timestamp(text).value()), "2026-09-01T13:30:00Z") << text;
  }
}

TEST(Time, DoesNotGuess) {
  for (const char* text : {"", "01/02/2026", "2026-02-30", "2026-09-011", "2026-09-01T25:00", "{{date}}", "2026-09"}) {
    EXPECT_FALSE(parse_timestamp(text)) << text;
  }
}

TEST(Time, ReadsDurations) {
  EXPECT_EQ(parse_duration("90"), std::chrono::seconds(90));
  EXPECT_EQ(parse_duration("30d"), std::chrono::days(30));
  EXPECT_EQ(parse_duration("1.5h"), std::chrono::minutes(90));
  for (const char* text : {"", "0", "-1", "d", "5000y", "3 fortnights"}) EXPECT_FALSE(parse_duration(text)) << text;
}

TEST(Text, CutsFallBetweenCharacters) {
  const std::string text = "a塔🌊é塔";
  for (size_t size = 0; size <= text.size(); ++size) {
    EXPECT_TRUE(is_utf8(truncate(text, size)));
    EXPECT_LE(truncate(text, size).size(), size);
    EXPECT_TRUE(is_utf8(truncate_tokens(text, size)));
    EXPECT_LE(estimate_tokens(truncate_tokens(text, size)), size);
  }
  EXPECT_EQ(valid_utf8_length("ok\xB1\xB8"), 2);
}

TEST(Text, FoldsCaseWidthAndComposition) { EXPECT_EQ(fold("Cafe\u0301 ＡＢ"), "café ab"); }

TEST(Json, NamesThePlaceOfAFaultWithoutQuotingIt) {
  const Error error = refusal(parse_json("{\n \"a\": hunter2}"));
  EXPECT_THAT(error.message, HasSubstr("line 2, column 7"));
  EXPECT_THAT(error.message, Not(HasSubstr("hunter2")));
  EXPECT_EQ(refusal(parse_json(std::string(100'000, '['))).code, Code::too_large);
  EXPECT_EQ(refusal(parse_json("1e999")).code, Code::invalid_request);
}

TEST(Fields, SuggestsTheRightName) {
  const Json request = {{"scop", "user"}};
  Fields fields(request);
  EXPECT_FALSE(fields.text("scope"));
  EXPECT_THAT(refusal(fields.finish()).hint, HasSubstr("`scope`"));
}

TEST(Fields, ReadsSpelledValuesAndChecksRanges) {
  const Json request = {{"limit", "5"}, {"pinned", "true"}, {"tags", "a, b"}, {"importance", 2}};
  Fields fields(request);
  EXPECT_EQ(fields.integer("limit", 1, 10), 5);
  EXPECT_EQ(fields.flag("pinned"), true);
  EXPECT_THAT(fields.list("tags").value(), testing::ElementsAre("a", "b"));
  EXPECT_FALSE(fields.number("importance", 0, 1));
  EXPECT_THAT(refusal(fields.finish()).message, HasSubstr("`importance` must be a number from 0 to 1"));
}

}  // namespace
}  // namespace memoor
