#include "helpers/testing.hpp"
#include "support/text.hpp"
#include "support/time.hpp"
#include "text/dates.hpp"
#include "text/wording.hpp"

namespace memoor {
namespace {

TEST(Calendar, ReadsAMonthFromDigitsOrItsName) {
  for (const char* text : {"9", "09", "sep", "Sept", "SEPTEMBER"}) EXPECT_EQ(read_month(text), 9) << text;
  for (const char* text : {"", "0", "13", "se", "septembers"}) EXPECT_EQ(read_month(text), 0) << text;
}

TEST(Calendar, HasOnlyRealDays) {
  EXPECT_TRUE(calendar_day(2028, 2, 29));
  EXPECT_FALSE(calendar_day(2027, 2, 29) || calendar_day(2027, 257, 1) || calendar_day(2027, 1, 257));
}

TEST(Calendar, EveryReaderOfDatesKnowsEveryMonth) {
  for (int month = 1; month <= 12; ++month) {
    const std::string text = std::string(kMonthNames.at(month - 1)) + " 28, 2030";
    const Day day = calendar_day(2030, month, 28).value();
    EXPECT_EQ(parse_timestamp(text), (Timestamp{day, true})) << text;
    EXPECT_THAT(find_dates(ascii_lower(text), Day()).periods, testing::ElementsAre(Period{day, day})) << text;
    EXPECT_EQ(judge_paraphrase("Due " + text, "Due " + format_day(day)), Paraphrase::same_terms) << text;
  }
}

}  // namespace
}  // namespace memoor
