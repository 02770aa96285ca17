#include "text/dates/rules.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "support/text.hpp"

namespace memoor::dates {
namespace {

namespace chrono = std::chrono;
using Text = std::string_view;
using MaybePeriod = std::optional<Period>;

constexpr Text kWeekdays = "mon|一,tue|二,wed|三,thu|四,fri|五,sat|六,sun|日|天";

/// The index of the first group in a list such as `a|b,c` that has a prefix of the word; -1 if no group has.
int index_by_prefix(Text list, Text word) {
  for (int index = 0; const Text group : split(list, ',')) {
    if (std::ranges::any_of(split(group, '|'), [&](Text form) { return word.starts_with(form); })) return index;
    ++index;
  }
  return -1;
}

/// Digits, or a small number in words. `a few` is 3.
int read_number(Text text) {
  int value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc()) return value;
  if (const size_t ten = text.find("十"); ten != Text::npos) {
    return 10 * std::max(1, read_number(text.substr(0, ten))) + read_number(text.substr(ten + Text("十").size()));
  }
  if (text == "a") return 1;
  return 1 + index_by_prefix(
                 "one|first|一,two|second|a couple|二|两,three|third|a few|few|三|几,four|四,five|五,six|六,"
                 "seven|七|日|天,eight|八,nine|九,ten",
                 text);
}

/// The offset in weeks, months or years that a word means: -1 for `last`, 1 for `下`.
int relative_offset(Text word) {
  if (word == "下下") return 2;
  return index_by_prefix("上上|前,last|上|去,this|这|本|今,next|下|明", word) - 2;
}

/// `count` months, starting with month `first` of a year. A month outside 1 to 12 falls in another year.
Period month_range(int year, int first, int count = 1) {
  const auto start = chrono::year(year) / 1 + chrono::months(first - 1);
  return {Day(start / 1), Day((start + chrono::months(count - 1)) / chrono::last)};
}

Period month_from(Day today, int ahead) {
  return month_range(year_of(today), static_cast<int>(unsigned{chrono::year_month_day(today).month()}) + ahead);
}

Period days_from(Day day, int first, int last) { return {day + chrono::days(first), day + chrono::days(last)}; }

Period week_from(Day today, int ahead) {
  return days_from(today - (chrono::weekday(today) - chrono::Monday), 7 * ahead, 7 * ahead + 6);
}

/// The start, middle or end of a period, or the whole period if `part` names none of these.
Period part_of(Period whole, Text part) {
  const int third =
      index_by_prefix("early|beginning|start|first|上旬|初,mid|second|third|中,late|end|last|下旬|底|末", part);
  if (third < 0) return whole;
  const int size = whole.days() / 3;
  return {whole.first + chrono::days(third * size),
          third == 2 ? whole.last : whole.first + chrono::days((third + 1) * size - 1)};
}

/// Day `day_number` of a week or a month, counted from 1.
MaybePeriod day_of(Period whole, int day_number) {
  if (day_number < 1 || day_number > whole.days()) return std::nullopt;
  const Day found = whole.first + chrono::days(day_number - 1);
  return Period{found, found};
}

/// A year in digits or as a word such as `last`; this year if it is empty.
int read_year(Text year, Day today) {
  if (year.empty()) return year_of(today);
  return read_number(year) > 0 ? read_number(year) : year_of(today) + relative_offset(year);
}

MaybePeriod calendar_date(Text year, int month, Text day, Text part, Day today) {
  const auto first = calendar_day(read_year(year, today), month, day.empty() ? 1 : read_number(day));
  if (!first) return std::nullopt;
  Period period = day.empty() ? part_of(month_range(year_of(*first), month), part) : Period{*first, *first};
  period.yearly = year.empty();
  return period;
}

/// A year, or its season, half or quarter. Seasons are those of the northern hemisphere.
Period in_year(Text year, Text part, Day today) {
  const int named = read_year(year, today);
  Period period = part_of(month_range(named, 1, 12), part);
  if (const int season = index_by_prefix("spring|春,summer|夏,autumn|fall|秋,winter|冬", part); season >= 0) {
    period = month_range(named, 3 + 3 * season, 3);
  } else if (part.ends_with("半年")) {
    period = month_range(named, part.starts_with("上") ? 1 : 7, 6);
  } else if (part.ends_with("季度") || part.starts_with('q')) {
    period = month_range(named, 3 * read_number(part.substr(part.starts_with('q') ? 1 : 0)) - 2, 3);
  }
  period.yearly = year.empty();
  return period;
}

int unit_days(Text unit) {
  constexpr std::array kDays = {1, 7, 30, 365};
  return kDays.at(static_cast<size_t>(index_by_prefix("day|天,week|周|星期|礼拜,month|月,year|年", unit)));
}

// One function for each kind of pattern in `all_rules`.

MaybePeriod numeric_date(const Groups& found, const Sentence&, Day today) {
  return calendar_date(found[1], read_month(found[2]), found[3], "", today);
}

MaybePeriod chinese_date(const Groups& found, const Sentence&, Day today) {
  return calendar_date(found[1], read_number(found[2]), found[3], found[4], today);
}

MaybePeriod english_date(const Groups& found, const Sentence&, Day today) {
  const auto [all, prefix, day_before, name, day_after, year, unused] = found;
  const Text day = day_before.empty() ? day_after : day_before;
  // Without a day, a year or a word such as `in`, these may be a verb or a name.
  const bool ambiguous = name.size() == 3 || name == "march" || name == "april" || name == "june";
  if (ambiguous && day.empty() && year.empty() && (prefix.empty() || (prefix == "this" && name == "may"))) return {};
  const int month = read_month(name);
  MaybePeriod period = calendar_date(year, month, day, prefix == "last" ? "" : prefix, today);
  if (period && year.empty() && prefix == "last") {
    period = calendar_date(period->last < today ? "this" : "last", month, day, "", today);
  } else if (period && year.empty() && prefix == "next") {
    period = calendar_date(period->first > today ? "this" : "next", month, day, "", today);
  }
  return period;
}

MaybePeriod chinese_month(const Groups& found, const Sentence&, Day today) {
  const Period month = month_from(today, relative_offset(found[1]));
  return found[2].empty() ? part_of(month, found[3]) : day_of(month, read_number(found[2]));
}

MaybePeriod chinese_week(const Groups& found, const Sentence&, Day today) {
  const Period week = week_from(today, relative_offset(found[1]));
  if (found[2] == "末") return days_from(week.last, -1, 0);
  return found[2].empty() ? week : day_of(week, read_number(found[2]));
}

MaybePeriod english_relative(const Groups& found, const Sentence& sentence, Day today) {
  // `my last year at school` and `the next Friday` do not count from today.
  static const RE2 determiner(R"(\b(?:the|my|your|his|her|our|their|every) $)");
  if (found[1] != "this" && RE2::PartialMatch(sentence.before(), determiner)) return std::nullopt;
  const int ahead = relative_offset(found[1]);
  const Text unit = found[2];
  if (unit == "year") return month_range(year_of(today) + ahead, 1, 12);
  if (unit == "month") return month_from(today, ahead);
  if (unit == "week") return week_from(today, ahead);
  if (unit == "weekend") return days_from(week_from(today, ahead).last, -1, 0);
  if (const int weekday = index_by_prefix(kWeekdays, unit); weekday >= 0) {
    const Day day = week_from(today, 0).first + chrono::days(weekday);
    int weeks = ahead < 0 && day < today ? 0 : ahead;
    if (ahead == 0 && day < today && sentence.tense() != Tense::past) weeks = 1;
    if (ahead == 0 && day > today && sentence.tense() == Tense::past) weeks = -1;
    return days_from(day, 7 * weeks, 7 * weeks);
  }
  const Period season = in_year("this", unit, today);
  if (ahead < 0 ? season.last < today : ahead == 0 || season.first > today) return season;
  return in_year(found[1], unit, today);
}

MaybePeriod year_then_part(const Groups& found, const Sentence&, Day today) {
  return in_year(found[1], found[2], today);
}
MaybePeriod part_then_year(const Groups& found, const Sentence&, Day today) {
  return in_year(found[2], found[1], today);
}
MaybePeriod part_of_any_year(const Groups& found, const Sentence&, Day today) { return in_year("", found[1], today); }

/// The days around the one that is `count` units back (-1) or ahead (1). A larger unit is less exact.
Period counted_from(Day today, int direction, Text count, Text unit_name) {
  const int unit = unit_days(unit_name);
  if (count == "半") return days_from(today, direction * unit / 2 - unit / 4, direction * unit / 2 + unit / 4);
  constexpr double kMeanMonth = 30.44;
  const int units = direction * read_number(count);
  const int months = units * (unit / 30);
  const int distance = unit < 30 ? units * unit : static_cast<int>(months * kMeanMonth);
  const int slack = std::max(unit / 2, count.contains("few") || count.contains("couple") || count == "几" ? 1 : 0);
  return days_from(today, distance - slack, distance + slack);
}

MaybePeriod ago(const Groups& found, const Sentence&, Day today) { return counted_from(today, -1, found[1], found[2]); }

MaybePeriod from_now(const Groups& found, const Sentence& sentence, Day today) {
  // `I wrote it in two weeks` is a length of time, and `三天后他回来了` counts from a day in the story.
  if (sentence.tense() == Tense::past || sentence.is_habit()) return std::nullopt;
  return counted_from(today, 1, found[1], found[2]);
}

MaybePeriod from_today(const Groups& found, const Sentence& sentence, Day today) {
  if (sentence.tense() == Tense::past || (found[1].empty() && found[2] == "day")) return std::nullopt;
  return days_from(today, 0, std::max(1, read_number(found[1])) * unit_days(found[2]));
}

MaybePeriod until_today(const Groups& found, const Sentence&, Day today) {
  return days_from(today, -std::max(1, read_number(found[1])) * unit_days(found[2]), 0);
}

MaybePeriod relative_day(const Groups& found, const Sentence&, Day today) {
  constexpr Text kDays =
      "大前,the day before|前,yesterday|last|昨,today|tonight|this|今,tomorrow|tmr|明,the day after|后,大后";
  const int ahead = index_by_prefix(kDays, found[0]) - 3;
  return days_from(today, ahead, ahead);
}

MaybePeriod weekday_then_week(const Groups& found, const Sentence&, Day today) {
  return day_of(week_from(today, relative_offset(found[2])), index_by_prefix(kWeekdays, found[1]) + 1);
}

MaybePeriod week_then_weekday(const Groups& found, const Sentence& sentence, Day today) {
  return weekday_then_week({found[0], found[2], found[1]}, sentence, today);
}

MaybePeriod within_month(const Groups& found, const Sentence& sentence, Day today) {
  if (found[3] == "the" && (!found[2].empty() || sentence.tense() == Tense::unknown)) return std::nullopt;
  const Period month = month_from(today, found[3] == "the" ? 0 : relative_offset(found[3]));
  return found[2].empty() ? part_of(month, found[1]) : day_of(month, read_number(found[2]));
}

MaybePeriod end_of_month(const Groups&, const Sentence& sentence, Day today) {
  if (sentence.is_habit()) return std::nullopt;
  const Period end = part_of(month_from(today, 0), "end");
  return sentence.tense() == Tense::past && today < end.first ? part_of(month_from(today, -1), "end") : end;
}

MaybePeriod bare_weekday(const Groups& found, const Sentence& sentence, Day today) {
  // Names, counts such as `一周三次`, and days that count from something else.
  static const RE2 other_before(
      R"((?:\b(?:black|good|cyber|easter|palm|ash|a|the|that|any|one|first|second|third|last|next|following) |)"
      R"((?:^|[^周期拜])[\d一二两三四五六七八九十几半]|[个/_#@]|黑色)$)");
  static const RE2 other_after(R"(^(?:\.[a-z]|[_(]$|次|遍))");
  if (sentence.is_habit() || RE2::PartialMatch(sentence.before(), other_before) ||
      RE2::PartialMatch(sentence.after(), other_after)) {
    return std::nullopt;
  }
  const Tense tense = sentence.tense();
  if (found[1] == "末") {
    if (tense == Tense::unknown) return std::nullopt;
    const bool is_last = tense == Tense::past && today < week_from(today, 0).last - chrono::days(1);
    return days_from(week_from(today, is_last ? -1 : 0).last, -1, 0);
  }
  // On a Friday, `on Friday` is a week away, since people call that day `today`.
  const chrono::weekday named(static_cast<unsigned>(index_by_prefix(kWeekdays, found[1]) + 1));
  const Day start = today + chrono::days(tense == Tense::past ? -7 : 1);
  return days_from(start + (named - chrono::weekday(start)), 0, 0);
}

MaybePeriod bare_day(Text number, const Sentence& sentence, Day today) {
  if (sentence.is_habit()) return std::nullopt;
  const auto day = nearest_day_of_month(today, read_number(number), sentence.tense());
  return day ? MaybePeriod({*day, *day}) : std::nullopt;
}

/// `on the 15th`, but not `on the 15th floor`.
MaybePeriod english_day(const Groups& found, const Sentence& sentence, Day today) {
  static const RE2 before(R"((?:\b(?:on|by|until|till|before|after|due|for|from|to|since|\w+day,?) |^)$)");
  static const RE2 after(R"(^(?:$|[,.:)]| (?:at|in|to|and|or|but|so|for|with|from|until|because|i|we|is)\b))");
  if (!RE2::PartialMatch(sentence.before(), before) || !RE2::PartialMatch(sentence.after(), after)) return std::nullopt;
  return bare_day(found[1], sentence, today);
}

/// `15号要交`, but not `15号线` or `中山路15号`.
MaybePeriod chinese_day(const Groups& found, const Sentence& sentence, Day today) {
  static const RE2 numbers_a_thing(R"((?:[a-z\d#.十路街道巷弄第院区栋楼月]|[路街道巷弄第] )$)");
  static const RE2 leads_to_day(R"((?:^|[到于至]|[定约排]在|截止|(?:日期|时间|那天)是?) ?$)");
  static const RE2 ends(R"(^(?:$|[ ,.)]))");
  static const RE2 follows_day(
      "^ "
      "?(?:[之以]?[前后]|[上中下]午|[早晚]|[那当]天|左右|开[始会学]|截止|出[发差院]|["
      "到至要得去回交发有考还见来飞搬请放我就才再做办]|"
      "的?(?:机票|航班|火车|高铁|会))");
  const bool is_day = RE2::PartialMatch(sentence.after(), follows_day) ||
                      (RE2::PartialMatch(sentence.after(), ends) && RE2::PartialMatch(sentence.before(), leads_to_day));
  if (!is_day || RE2::PartialMatch(sentence.before(), numbers_a_thing)) return std::nullopt;
  return bare_day(found[1], sentence, today);
}

/// `1/12` may be a fraction, a version or either of two days. So it needs a year or a word that marks a date, and then
/// either Chinese, where the month comes first, or numbers that allow one order only.
MaybePeriod short_numeric_date(const Groups& found, const Sentence& sentence, Day today) {
  static const RE2 in_longer_number(R"([\d./-]$)");
  static const RE2 goes_on(R"(^[./-]?\d)");
  static const RE2 english_cue(R"(\b(?:on|by|due|until|till|before|since) $)");
  static const RE2 chinese_cue("^ ?(?:[上中下]午|[早晚]上|[那当]天|截止|到期|出发)");
  const auto [all, first, separator, second, year, suffix, unused] = found;
  if (all == "24/7" || RE2::PartialMatch(sentence.before(), in_longer_number) ||
      RE2::PartialMatch(sentence.after(), goes_on)) {
    return std::nullopt;
  }
  if (!suffix.empty() || RE2::PartialMatch(sentence.after(), chinese_cue)) {
    return calendar_date(year, read_number(first), second, "", today);
  }
  if (year.empty() && (separator != "/" || !RE2::PartialMatch(sentence.before(), english_cue))) return std::nullopt;
  if (read_number(first) > 12) return calendar_date(year, read_number(second), first, "", today);
  if (read_number(second) <= 12 && read_number(second) != read_number(first)) return std::nullopt;
  return calendar_date(year, read_number(first), second, "", today);
}

/// How far `upcoming` and `lately` reach.
constexpr int kNearDays = 14;

MaybePeriod upcoming(const Groups&, const Sentence& sentence, Day today) {
  static const RE2 recurs(R"(\b(?:keeps?|kept|not|n't) $)");
  if (sentence.after().starts_with(" with") || RE2::PartialMatch(sentence.before(), recurs)) return std::nullopt;
  return days_from(today, 0, kNearDays);
}

/// `接下来` mostly means `next`, as a step, so it is a time only beside a word for plans.
MaybePeriod plans_ahead(const Groups&, const Sentence& sentence, Day today) {
  static const RE2 plans("安排|日程|行程|有(?:什么|啥|哪些)事");
  return RE2::PartialMatch(sentence.after(), plans) ? MaybePeriod(days_from(today, 0, kNearDays)) : std::nullopt;
}

MaybePeriod these_days(const Groups&, const Sentence& sentence, Day today) {
  const Tense tense = sentence.tense();
  return days_from(today, tense == Tense::future ? 0 : -3, tense == Tense::past ? 0 : 3);
}

MaybePeriod the_other_day(const Groups&, const Sentence&, Day today) { return days_from(today, -7, -1); }

/// A time in `What have I done lately?`, but not in `I sleep badly lately` or `最近的药店`.
MaybePeriod lately(const Groups& found, const Sentence& sentence, Day today) {
  static const RE2 asks(R"(\b(?:what|anything|which|who)\b|什么|啥|哪些|谁)");
  static const RE2 nearest(R"(离.*最近|最近的|最近一[次个]|most recently)");
  if (!RE2::PartialMatch(sentence.whole(), asks) || RE2::PartialMatch(sentence.whole(), nearest)) return std::nullopt;
  const bool looks_ahead = !found[0].ends_with("ly") && sentence.tense() == Tense::future;
  return looks_ahead ? days_from(today, 0, kNearDays) : days_from(today, -kNearDays, 0);
}

const auto& all_rules() {
  const auto make = [] {
    const std::string count = "(\\d{1,3}|[一二两三四五六七八九十几]{1,3}|半)";
    const std::string small = "(\\d{1,2}|[一二三四五六七八九十]{1,3})";
    const std::string year = "((?:19|20)\\d\\d)";
    const std::string year_zh = "((?:19|20)\\d\\d|[前去今明]) ?年";
    const std::string in_month = "(?: ?" + small + " ?[日号]|份?的?([上中下]旬|[初底末]))?";
    const std::string in_year_zh = "[上下]半年|[一二三四1-4]季度|[春夏秋冬][天季]";
    const std::string unit_zh = " ?个?(天|周|星期|礼拜|月|年)";
    const std::string count_en = "(\\d{1,3}|a couple of|a few|few|a|one|two|three|four|five|six|seven|eight|nine|ten) ";
    const std::string unit_en = "(day|week|month|year)s?";
    const std::string part_en = "early|mid|late|(?:beginning|start|middle|end) of";
    const std::string season = "spring|summer|autumn|fall|winter";
    const std::string day_en = "(\\d{1,2})(?:st|nd|rd|th)?";
    const std::string weekday_en = "(?:mon|tues|wednes|thurs|fri|satur|sun)day";
    using enum Form;
    return std::array<Rule, 34>{{
        {calendar, "\\b" + year + R"([-/.](\d\d?)[-/.](\d\d?))", numeric_date},
        {calendar, "\\b" + year + R"(-(\d\d)\b(?:-(\d+))?)", numeric_date},
        {calendar, R"(\b(\d\d?)([/.])(\d\d?)(?:[/.])" + year + ")?\\b( ?[日号])?", short_numeric_date},
        {calendar, "(?:" + year_zh + "的? ?)?" + small + " ?月" + in_month, chinese_date},
        {calendar,
         "\\b(?:(" + part_en + "|(?:first|second|third|last) week(?:end)? of|in|during|since|last|this|next)[ -])?(?:" +
             day_en + " (?:of )?)?(" + std::string(kMonthPattern) + ")\\b(?:\\.? " + day_en + "\\b)?(?:(?:,| of)? ?" +
             year + "\\b)?",
         english_date},
        {relative, "(上上|下下|[上这本下])个?月" + in_month, chinese_month},
        {relative, "(上上|下下|[上这本下])个?(?:周|星期|礼拜)([一二三四五六日天末])?", chinese_week},
        {calendar, year_zh + "(?:的?第?(" + in_year_zh + "|[初底末]))?", year_then_part},
        {calendar, "(" + in_year_zh + ")", part_of_any_year},
        {calendar, "\\b(" + part_en + "|" + season + "|q[1-4]|in|during)(?: of)?[ -]" + year + "\\b", part_then_year},
        {counted, count + unit_zh + "[之以]?前", ago},
        {counted, "\\b" + count_en + unit_en + " ago\\b", ago},
        {counted, count + unit_zh + "[之以]?后", from_now},
        {counted, "\\b" + count_en + unit_en + " from (?:now|today)\\b", from_now},
        {counted, "\\bin " + count_en + unit_en + "\\b", from_now},
        {window, "(?:最近|过去|近)的? ?" + count + unit_zh, until_today},
        {window, "\\b(?:the last|the past|past) (?:" + count_en + ")?" + unit_en + "\\b", until_today},
        {window, "(?:接下来|未来|今后)的?这? ?" + count + unit_zh, from_today},
        {window, "\\b(?:the next|the coming) (?:" + count_en + ")?" + unit_en + "\\b", from_today},
        {relative, "\\b(" + weekday_en + "),? (?:of )?(last|this|next) week\\b", weekday_then_week},
        {relative, "\\b(last|this|next) week,? (?:on )?(" + weekday_en + ")\\b", week_then_weekday},
        {relative, "\\b(?:(" + part_en + ")|the " + day_en + " of) (last|this|next|the) month\\b", within_month},
        {relative, "\\b(last|this|next) (weekend|week|month|year|" + weekday_en + "|" + season + ")\\b",
         english_relative},
        {relative,
         "\\b(?:the day before yesterday|the day after tomorrow|yesterday|last night|today|tonight|tomorrow|tmrw?|"
         "this (?:morning|afternoon|evening))\\b|大?[前后]天|[昨今明][天日早晚]",
         relative_day},
        {relative, "月[底末]", end_of_month},
        {day_of_month, "\\bthe (\\d\\d?)(?:st|nd|rd|th)\\b", english_day},
        {day_of_month, small + " ?[号日]", chinese_day},
        {weekday, "\\b(" + weekday_en + ")\\b", bare_weekday},
        {weekday, "(?:周|星期|礼拜)([一二三四五六日天末])", bare_weekday},
        {vague, "\\b(?:coming up|upcoming)\\b", upcoming},
        {vague, "接下来", plans_ahead},
        {vague, "这[几两些]天", these_days},
        {vague, "\\bthe other day\\b|前[几两些]天", the_other_day},
        {vague, "\\b(?:lately|recently)\\b|最近|近期|近来", lately},
    }};
  };
  // Never freed, since other threads may still be searching while the program exits.
  static const auto* const kRules = new auto(make());
  return *kRules;
}

}  // namespace

std::span<const Rule> rules() { return all_rules(); }

std::optional<Day> nearest_day_of_month(Day start, int number, Tense tense) {
  const int step = tense == Tense::past ? -1 : 1;
  for (int months = 0; months < 3; ++months) {
    const MaybePeriod day = day_of(month_from(start, step * months), number);
    if (day && (step < 0 ? day->first <= start : day->first >= start)) return day->first;
  }
  return std::nullopt;
}

}  // namespace memoor::dates
