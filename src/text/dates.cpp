#include "text/dates.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "support/text.hpp"

namespace memoor {
namespace {

namespace chrono = std::chrono;
using Text = std::string_view;
using MaybePeriod = std::optional<Period>;
/// The whole match of a pattern, then its groups.
using Groups = std::array<Text, 7>;

/// The search stops after this many dates, which bounds the work on a table of dates.
constexpr size_t kMaxMentions = 32;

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
int relative_offset(Text word) { return index_by_prefix("上上|前,last|上|去,this|这|本|今,next|下|明", word) - 2; }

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

// One function for each kind of pattern in `date_rules`.

MaybePeriod numeric_date(const Groups& found, Day today) {
  return calendar_date(found[1], read_month(found[2]), found[3], "", today);
}

MaybePeriod chinese_date(const Groups& found, Day today) {
  return calendar_date(found[1], read_number(found[2]), found[3], found[4], today);
}

MaybePeriod english_date(const Groups& found, Day today) {
  const auto [all, prefix, day_before, name, day_after, year, unused] = found;
  const Text day = day_before.empty() ? day_after : day_before;
  // Without a day, a year or a word such as `in`, these may be a verb or a name.
  const bool ambiguous = name.size() == 3 || name == "march" || name == "april" || name == "june";
  if (ambiguous && day.empty() && year.empty() && (prefix.empty() || (prefix == "this" && name == "may"))) return {};
  const int month = read_month(name);
  MaybePeriod period = calendar_date(year, month, day, prefix == "last" ? "" : prefix, today);
  if (period && year.empty() && prefix == "last") {
    period = calendar_date(period->last < today ? "this" : "last", month, day, "", today);
  }
  return period;
}

MaybePeriod chinese_month(const Groups& found, Day today) {
  const Period month = month_from(today, relative_offset(found[1]));
  return found[2].empty() ? part_of(month, found[3]) : day_of(month, read_number(found[2]));
}

MaybePeriod chinese_week(const Groups& found, Day today) {
  const Period week = week_from(today, relative_offset(found[1]));
  if (found[2] == "末") return days_from(week.last, -1, 0);
  return found[2].empty() ? week : day_of(week, read_number(found[2]));
}

MaybePeriod english_relative(const Groups& found, Day today) {
  const int ahead = relative_offset(found[1]);
  const Text unit = found[2];
  if (unit == "year") return month_range(year_of(today) + ahead, 1, 12);
  if (unit == "month") return month_from(today, ahead);
  if (unit == "week") return week_from(today, ahead);
  if (unit == "weekend") return days_from(week_from(today, ahead).last, -1, 0);
  if (const int weekday = index_by_prefix("mon,tue,wed,thu,fri,sat,sun", unit); weekday >= 0) {
    const Day day = week_from(today, 0).first + chrono::days(weekday);
    const int weeks = (ahead < 0 && day >= today) || (ahead > 0 && day <= today) ? ahead : 0;
    return days_from(day, 7 * weeks, 7 * weeks);
  }
  const Period season = in_year("this", unit, today);
  if (ahead < 0 ? season.last < today : ahead == 0 || season.first > today) return season;
  return in_year(found[1], unit, today);
}

MaybePeriod year_then_part(const Groups& found, Day today) { return in_year(found[1], found[2], today); }
MaybePeriod part_then_year(const Groups& found, Day today) { return in_year(found[2], found[1], today); }
MaybePeriod part_of_any_year(const Groups& found, Day today) { return in_year("", found[1], today); }

MaybePeriod ago(const Groups& found, Day today) {
  const int unit = unit_days(found[2]);
  const int back = read_number(found[1]) * unit;
  return days_from(today, -back - unit / 2, -back + unit / 2);
}

MaybePeriod until_today(const Groups& found, Day today) {
  return days_from(today, -std::max(1, read_number(found[1])) * unit_days(found[2]), 0);
}

MaybePeriod relative_day(const Groups& found, Day today) {
  constexpr Text kDays = "the day before|前,yesterday|last|昨,today|tonight|this|今,tomorrow|明,the day after|后";
  const int ahead = index_by_prefix(kDays, found[0]) - 2;
  return days_from(today, ahead, ahead);
}

struct DateRule {
  RE2 pattern;
  MaybePeriod (*read)(const Groups&, Day);
};

/// Where two matches overlap, the earlier rule wins.
const auto& date_rules() {
  const auto make = [] {
    const std::string count = "(\\d{1,3}|[一二两三四五六七八九十几]{1,3})";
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
    return std::array<DateRule, 16>{{
        {"\\b" + year + R"([-/.](\d\d?)[-/.](\d\d?))", numeric_date},
        {"\\b" + year + R"(-(\d\d)\b(?:-(\d+))?)", numeric_date},
        {"(?:" + year_zh + "的? ?)?" + small + " ?月" + in_month, chinese_date},
        {"\\b(?:(" + part_en + "|(?:first|second|third|last) week(?:end)? of|in|during|since|last|this)[ -])?(?:" +
             day_en + " (?:of )?)?(" + std::string(kMonthPattern) + ")\\b(?:\\.? " + day_en + "\\b)?(?:(?:,| of)? ?" +
             year + "\\b)?",
         english_date},
        {"(上上|[上这本下])个?月" + in_month, chinese_month},
        {"(上上|[上这本下])个?(?:周|星期|礼拜)([一二三四五六日天末])?", chinese_week},
        {year_zh + "(?:的?第?(" + in_year_zh + "|[初底末]))?", year_then_part},
        {"(" + in_year_zh + ")", part_of_any_year},
        {"\\b(" + part_en + "|" + season + "|q[1-4]|in|during)(?: of)?[ -]" + year + "\\b", part_then_year},
        {count + unit_zh + "[之以]?前", ago},
        {"\\b" + count_en + unit_en + " ago\\b", ago},
        {"(?:最近|过去|近)的? ?" + count + unit_zh, until_today},
        {"\\b(?:the last|the past|past) (?:" + count_en + ")?" + unit_en + "\\b", until_today},
        {"\\b(last|this|next) (weekend|week|month|year|(?:mon|tues|wednes|thurs|fri|satur|sun)day|" + season + ")\\b",
         english_relative},
        {"\\b(?:the day before yesterday|the day after tomorrow|yesterday|last night|today|tonight|tomorrow|"
         "this (?:morning|afternoon|evening))\\b",
         relative_day},
        {"[前后]天|[昨今明][天日早晚]", relative_day},
    }};
  };
  // Never freed, since other threads may still be searching while the program exits.
  static const auto* const kRules = new auto(make());
  return *kRules;
}

struct DateMention {
  size_t begin = 0;
  size_t end = 0;
  Period period;
};

/// Joins two periods into a range, if the text between them says so: `3月到5月`, `1 May to 3 June 2030`.
MaybePeriod join_range(Period from, Text between, Period to) {
  constexpr std::array<Text, 8> kJoins = {"到", "至", "-", "–", "~", "to", "until", "through"};
  if (!std::ranges::contains(kJoins, trim(between))) return std::nullopt;
  if (to.yearly) to = to.around(from.last + chrono::days(182));
  if (from.yearly) from = from.around(to.first - chrono::days(182));
  return from.first <= to.last ? MaybePeriod({from.first, to.last, from.yearly && to.yearly}) : std::nullopt;
}

}  // namespace

Period Period::around(Day day) const {
  if (!yearly) return *this;
  const auto from_middle = (day - first).count() - days() / 2;
  const chrono::years shift(std::lround(static_cast<double>(from_middle) / 365.2425));
  return {Day(chrono::year_month_day(first) + shift), Day(chrono::year_month_day(last) + shift), true};
}

int Period::gap(const Period& other) const {
  return static_cast<int>(std::max({first - other.last, other.first - last, chrono::days(0)}).count());
}

Dates find_dates(std::string_view text, Day today) {
  Dates dates{.rest = std::string(text)};
  std::vector<DateMention> mentions;
  for (const DateRule& rule : date_rules()) {
    Groups found;
    for (size_t end = 0;
         mentions.size() < kMaxMentions &&
         rule.pattern.Match(dates.rest, end, text.size(), RE2::UNANCHORED, found.data(), found.size());) {
      const auto begin = static_cast<size_t>(found[0].data() - dates.rest.data());
      end = begin + found[0].size();
      if (const MaybePeriod period = rule.read(found, today)) {
        mentions.push_back({begin, end, *period});
        std::fill_n(&dates.rest[begin], end - begin, ' ');
      }
    }
  }
  std::ranges::sort(mentions, {}, &DateMention::begin);
  for (size_t previous_end = 0; const auto& [begin, end, period] : mentions) {
    const Text between = text.substr(previous_end, begin - previous_end);
    const auto joined = dates.periods.empty() ? std::nullopt : join_range(dates.periods.back(), between, period);
    if (joined) dates.periods.pop_back();
    dates.periods.push_back(joined.value_or(period));
    previous_end = end;
  }
  return dates;
}

}  // namespace memoor
