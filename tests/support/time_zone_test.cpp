#include "helpers/local_zone.hpp"
#include "helpers/testing.hpp"

namespace memoor {
namespace {

Timestamp timestamp_in(std::string_view text) { return parse_timestamp(text).value_or(Timestamp{}); }

TEST(TimeZone, ABareDateIsTheUsersDay) {
  struct Case {
    const char *zone, *day, *first, *last;
  };
  for (const auto& [zone, day, first, last] : {
           Case{"Asia/Shanghai", "2026-12-31", "2026-12-30T16:00:00Z", "2026-12-31T15:59:59Z"},
           // Days of 23 and 25 hours, one with no midnight, and one with two.
           Case{"America/New_York", "2026-03-08", "2026-03-08T05:00:00Z", "2026-03-09T03:59:59Z"},
           Case{"America/New_York", "2026-11-01", "2026-11-01T04:00:00Z", "2026-11-02T04:59:59Z"},
           Case{"America/Sao_Paulo", "2018-11-04", "2018-11-04T03:00:00Z", "2018-11-05T01:59:59Z"},
           Case{"America/Havana", "2023-11-05", "2023-11-05T04:00:00Z", "2023-11-06T04:59:59Z"},
       }) {
    const LocalZone local(zone);
    const Timestamp time = timestamp_in(day);
    EXPECT_EQ(format_instant(time.instant), first) << zone;
    EXPECT_EQ(format_instant(time.end()), last) << zone;
    EXPECT_EQ(format_timestamp(time), day) << zone;
    EXPECT_EQ(format_date(time.end()), day) << zone;
    EXPECT_EQ(format_instant(time.in_any_zone()), std::string(day) + "T00:00:00Z") << zone;
  }
}

TEST(TimeZone, AnInstantKeepsItsMeaning) {
  const LocalZone local("Asia/Kolkata");
  const Timestamp time = timestamp_in("2026-12-30 20:00");
  EXPECT_EQ(format_timestamp(time), "2026-12-30T20:00:00Z");
  EXPECT_EQ(format_date(time.instant), "2026-12-31");
  EXPECT_EQ(local_zone().format(time.instant), "2026-12-31T01:30:00+05:30");
  EXPECT_EQ(timestamp_in(local_zone().format(time.instant)), time);
}

TEST(TimeZone, ReadsTheFormsOfTZ) {
  for (const auto& [variable, name] :
       std::initializer_list<std::pair<const char*, const char*>>{{"Asia/Shanghai", "Asia/Shanghai"},
                                                                  {":/usr/share/zoneinfo/Europe/Paris", "Europe/Paris"},
                                                                  {"PRC", "Asia/Shanghai"},
                                                                  {"UTC", "UTC"},
                                                                  {"UTC0", "UTC"},
                                                                  {"CST-8", "GMT+08:00"},
                                                                  {"<-0330>3:30", "GMT-03:30"}}) {
    EXPECT_EQ(must(TimeZone::of_machine(variable)).name(), name) << variable;
    EXPECT_TRUE(TimeZone::named(name)) << name;
  }
  EXPECT_TRUE(TimeZone::of_machine(""));
  for (const char* name : {"Asia/Beijing", "CST", "BST", "+8", "Etc/Unknown", "\xff"}) {
    EXPECT_FALSE(TimeZone::of_machine(name)) << name;
  }
}

}  // namespace
}  // namespace memoor
