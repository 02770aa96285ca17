#include "helpers/testing.hpp"
#include "text/dates.hpp"

namespace memoor {
namespace {

/// A Wednesday.
constexpr Day kSaid(std::chrono::year(2026) / 12 / 30);

using TextAndResult = std::initializer_list<std::pair<const char*, const char*>>;

std::string days_named_in(std::string_view text, DatesOf kind = DatesOf::question) {
  std::string written;
  for (const Period& found : find_dates(text, kSaid, kind).periods) {
    const Period period = found.around(kSaid);
    written += (written.empty() ? "" : ", ") + format_day(period.first).substr(5);
    if (period.days() > 1) written += ".." + format_day(period.last).substr(5);
  }
  return written;
}

TEST(RelativeDates, AreLabelledWithTheDaysThatTheyMeant) {
  for (const auto& [text, label] : TextAndResult{
           {"明天下午三点看牙", "明天=2026-12-31"},
           {"Dentist Tomorrow, results in two weeks", "tomorrow=2026-12-31, in two weeks≈2027-01-13"},
           {"我周五要交报销单", "周五=2027-01-01"},
           {"周五去了医院", "周五=2026-12-25"},
           {"马上周五了，要交报告", "周五=2027-01-01"},
           {"记一下下周五开会", "下周五=2027-01-08"},
           {"下下周一入职", "下下周一=2027-01-11"},
           {"下周一到周三出差", "下周一=2027-01-04, 周三=2027-01-06"},
           {"下個禮拜二體檢", "下個禮拜二=2027-01-05"},
           {"我下个月要去成都", "下个月=2027-01"},
           {"三天后复查，大后天取药", "三天后=2027-01-02, 大后天=2027-01-02"},
           {"15号要交房租", "15号=2027-01-15"},
           {"15号去了上海", "15号=2026-12-15"},
           {"明年五月结婚", "明年五月=2027-05"},
           {"The report is due on Friday", "friday=2027-01-01"},
           {"I saw Ann on Monday", "monday=2026-12-28"},
           {"Moved the call to Monday", "monday=2027-01-04"},
           {"Interview on Wednesday", "wednesday=2027-01-06"},
           {"Party next Friday", "next friday=2027-01-01 or 2027-01-08"},
           {"Party next Monday", "next monday=2027-01-04"},
           {"Exam on Tuesday next week", "tuesday next week=2027-01-05"},
           {"Off next week", "next week=2027-01-04..2027-01-10"},
           {"We fly on Friday the 15th.", "the 15th=2027-01-15"},
           {"I moved here two years ago", "two years ago≈2024"},
           {"Started three months ago", "three months ago≈2026-09"},
       }) {
    EXPECT_EQ(label_relative_dates(text, kSaid), label) << text;
  }
}

TEST(RelativeDates, LeaveOutHabitsAbsoluteDatesAndLookalikes) {
  for (const char* text : {"Gym every Friday",
                           "I usually swim on Friday",
                           "Yoga on Fridays",
                           "Open Monday to Friday",
                           "Tuesday and Thursday: piano",
                           "Rent on the 1st of every month",
                           "每周五打球",
                           "每月15号发工资",
                           "周一到周五上班",
                           "一周三次",
                           "周末喜欢爬山",
                           "Tired today",
                           "今晚加班",
                           "Due Friday, 8 January",
                           "1月8日（周五）交",
                           "2027-01-08",
                           "last week of May",
                           "I live on the 15th floor",
                           "坐15号线",
                           "住在中山路15号",
                           "用7号电池",
                           "Black Friday deals",
                           "We use monday.com",
                           "I wrote it in two weeks",
                           "my last year at school",
                           "以后天天跑步",
                           "目前天气不错",
                           "基本月薪两万",
                           "an upcoming release"}) {
    EXPECT_EQ(label_relative_dates(text, kSaid), "") << text;
  }
}

TEST(RelativeDates, AQuestionCanNameATimeLoosely) {
  for (const auto& [text, days] : TextAndResult{
           {"what is coming up?", "12-30..01-13"},
           {"what is coming up next week?", "01-04..01-10"},
           {"anything in the next two weeks?", "12-30..01-13"},
           {"接下来几天有什么事", "12-30..01-02"},
           {"未来一周的安排", "12-30..01-06"},
           {"接下来有什么安排", "12-30..01-13"},
           {"这几天做了什么", "12-27..12-30"},
           {"the book i mentioned the other day", "12-23..12-29"},
           {"what have i been doing lately?", "12-16..12-30"},
           {"我最近在忙什么", "12-16..12-30"},
           {"what is on next friday?", "01-08, 01-01"},
           {"i sleep badly lately", ""},
           {"最近的药店有哪些", ""},
           {"接下来怎么改", ""},
           {"help coming up with a name", ""},
       }) {
    EXPECT_EQ(days_named_in(text), days) << text;
  }
  EXPECT_EQ(days_named_in("the upcoming release", DatesOf::statement), "");
}

TEST(RelativeDates, ShortNumbersAreDatesOnlyWhereThatIsClear) {
  for (const char* text : {"due 1/15", "on 15/1", "15/1/2027", "1.15号交", "1/15下午开会"}) {
    EXPECT_EQ(days_named_in(text), "01-15") << text;
  }
  for (const char* text :
       {"on 1/12", "1/2 cup", "python 3.12", "升级到3.12后", "on 24/7", "15/20 right", "10.1.15.2020"}) {
    EXPECT_EQ(days_named_in(text), "") << text;
  }
}

}  // namespace
}  // namespace memoor
