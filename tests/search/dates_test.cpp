#include "text/dates.hpp"

#include "search/fixture.hpp"
#include "search/index/analyzer.hpp"

namespace memoor::search {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// As read on Wednesday 12 March 2031. A period that comes every year is written without one.
std::string periods_in(std::string_view text) {
  std::string written;
  for (const Period& period : find_dates(normalize(text), Day(std::chrono::year(2031) / 3 / 12)).periods) {
    const auto date = [&](Day day) { return format_day(day).substr(period.yearly ? 5 : 0); };
    written += (written.empty() ? "" : ", ") + date(period.first) + (period.days() > 1 ? " " + date(period.last) : "");
  }
  return written;
}

TEST(Dates, AreReadInBothLanguages) {
  const std::vector<std::pair<const char*, std::vector<const char*>>> cases = {
      {"2030-05-08", {"2030-05-08", "2030/5/8", "2030年5月8日", "去年五月八号", "8th of May, 2030", "May 8, 2030"}},
      {"2030-05-01 2030-05-31", {"in May 2030", "2030 年 5 月", "2030-05", "last May"}},
      {"09-21 09-30", {"9月下旬", "九月底", "late September", "the end of Sept"}},
      {"12-25", {"十二月二十五日", "Dec 25"}},
      {"03-01 05-31", {"3月到5月", "春天"}},
      {"2030-12-20 2031-01-03", {"20 December to 3 January 2031", "2030年12月20日至1月3日"}},
      {"2030-01-01 2030-12-31", {"last year", "去年", "in 2030", "2030年"}},
      {"2030-06-01 2030-08-31", {"last summer", "summer 2030", "去年夏天"}},
      {"2031-04-01 2031-06-30", {"Q2 2031", "今年第二季度"}},
      {"2031-02-01 2031-02-28", {"last month", "上个月", "上個月"}},
      {"2031-03-03 2031-03-09", {"Last week", "上周", "上個禮拜"}},
      {"2031-03-08 2031-03-09", {"last weekend", "上周末"}},
      {"2031-03-07", {"last Friday", "上周五", "5 days ago", "五天前"}},
      {"2031-02-23 2031-03-01", {"two weeks ago", "两周前"}},
      {"2031-03-05 2031-03-12", {"the past week", "in the last 7 days", "最近一周"}},
      {"2031-03-11", {"yesterday", "last night", "昨晚"}},
      {"2031-03-14, 2031-03-10", {"后天还是前天", "the day after tomorrow or the day before yesterday"}},
      {"", {"May I march on?", "this may work", "Ask Jan", "port 2030", "v2.4.1", "13月", "2031-02-30", "3 个月"}},
  };
  for (const auto& [expected, texts] : cases) {
    for (const char* text : texts) EXPECT_EQ(periods_in(text), expected) << text;
  }
}

TEST(Dates, PutRecordsOfThatTimeFirst) {
  Index index;
  const Key autumn = index.add("Fired the kiln 烧窑", "2029-09-25");
  const Key february = index.add("Fired the kiln 烧窑", "2031-02-10");
  const Key last_week = index.add("Fired the kiln 烧窑", "2031-03-05");
  const Key told_later = index.add("Fired the kiln 烧窑 on 4 July", "2030-08-20");
  index.add("Fired the kiln 烧窑", "2031-03-12");
  EXPECT_EQ(index.first("How did the kiln do last week?"), last_week);
  EXPECT_EQ(index.first("上个月烧窑了吗？"), february);
  EXPECT_EQ(index.first("9月下旬烧窑"), autumn);
  index.reopen();
  EXPECT_EQ(index.first("2030年7月4日烧窑"), told_later);
  index.filter.as_of = at("2031-02-11");
  EXPECT_EQ(index.first("the kiln yesterday"), february);
}

TEST(Dates, CanBeTheWholeQuestion) {
  Index index;
  index.add("Ordered clay", "2031-02-10");
  const Key key = index.add("Repaired the wheel", "2031-03-05");
  index.add("Swept the yard", "2031-03-12");
  for (const char* question : {"What did I do last week?", "What happened on 5 March?", "我上周做了什么？"}) {
    EXPECT_THAT(index.keys(question), ElementsAre(key)) << question;
  }
  for (const char* question : {"How are you today?", "今天天气怎么样？", "Who won the match last week?"}) {
    EXPECT_THAT(index.keys(question), IsEmpty()) << question;
  }
}

}  // namespace
}  // namespace memoor::search
