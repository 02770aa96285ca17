#include "text/dates.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "support/text.hpp"

namespace memoor::search {
namespace {

namespace chrono = std::chrono;
using Text = std::string_view;
using Maybe = std::optional<Period>;
/// A match, then its groups.
using Groups = std::array<Text, 7>;

/// More are not looked for, which bounds the work on a table of dates.
constexpr size_t kMostMentions = 32;

/// The place of the entry that starts a word, in a list such as `a|b,c`; -1 if there is none.
int place_in(Text list, Text word) {
  for (int place = 0; const Text entry : split(list, ',')) {
    if (std::ranges::any_of(split(entry, '|'), [&](Text form) { return word.starts_with(form); })) return place;
    ++place;
  }
  return -1;
}

/// Digits, or a small number in words. `a few` is 3.
int number(Text text) {
  int value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc()) return value;
  if (const size_t ten = text.find("十"); ten != Text::npos) {
    return 10 * std::max(1, number(text.substr(0, ten))) + number(text.substr(ten + Text("十").size()));
  }
  if (text == "a") return 1;
  return 1 + place_in(
                 "one|first|一,two|second|a couple|二|两,three|third|a few|few|三|几,four|四,five|五,six|六,"
                 "seven|七|日|天,eight|八,nine|九,ten",
                 text);
}

/// How many weeks, months or years ahead a word such as `last` or `下` points.
int steps_named(Text word) { return place_in("上上|前,last|上|去,this|这|本|今,next|下|明", word) - 2; }

int year_of(Day day) { return static_cast<int>(chrono::year_month_day(day).year()); }

/// Months count from 1, and may run over into other years.
Period months(int year, int first, int count = 1) {
  const auto start = chrono::year(year) / 1 + chrono::months(first - 1);
  return {Day(start / 1), Day((start + chrono::months(count - 1)) / chrono::last)};
}

Period month_from(Day today, int ahead) {
  return months(year_of(today), static_cast<int>(unsigned{chrono::year_month_day(today).month()}) + ahead);
}

Period days_from(Day day, int first, int last) { return {day + chrono::days(first), day + chrono::days(last)}; }

Period week_from(Day today, int ahead) {
  return days_from(today - (chrono::weekday(today) - chrono::Monday), 7 * ahead, 7 * ahead + 6);
}

/// The start, middle or end of a period, or all of it if `part` is none of those.
Period part_of(Period whole, Text part) {
  const int third = place_in("early|beginning|start|first|上旬|初,mid|second|third|中,late|end|last|下旬|底|末", part);
  if (third < 0) return whole;
  const int size = whole.days() / 3;
  return {whole.first + chrono::days(third * size),
          third == 2 ? whole.last : whole.first + chrono::days((third + 1) * size - 1), whole.yearly};
}

Maybe day_of(Period month, int day) {
  if (day < 1 || day > month.days()) return std::nullopt;
  const Day found = month.first + chrono::days(day - 1);
  return Period{found, found, month.yearly};
}

/// A year in digits or as a word such as `last`; this year if it is empty.
int year_named(Text year, Day today) {
  if (year.empty()) return year_of(today);
  return number(year) > 0 ? number(year) : year_of(today) + steps_named(year);
}

Maybe calendar_date(Text year, int month, Text day, Text part, Day today) {
  if (month < 1 || month > 12) return std::nullopt;
  Period whole = months(year_named(year, today), month);
  whole.yearly = year.empty();
  return day.empty() ? part_of(whole, part) : day_of(whole, number(day));
}

/// A year, or a season (as in the north), half or quarter of one.
Period in_year(Text year, Text part, Day today) {
  const int named = year_named(year, today);
  Period period = part_of(months(named, 1, 12), part);
  if (const int season = place_in("spring|春,summer|夏,autumn|fall|秋,winter|冬", part); season >= 0) {
    period = months(named, 3 + 3 * season, 3);
  } else if (part.ends_with("半年")) {
    period = months(named, part.starts_with("上") ? 1 : 7, 6);
  } else if (part.ends_with("季度") || part.starts_with('q')) {
    period = months(named, 3 * number(part.substr(part.starts_with('q') ? 1 : 0)) - 2, 3);
  }
  period.yearly = year.empty();
  return period;
}

int unit_days(Text unit) {
  constexpr std::array kDays = {1, 7, 30, 365};
  return kDays.at(static_cast<size_t>(place_in("day|天,week|周|星期|礼拜,month|月,year|年", unit)));
}

// What each pattern means.

Maybe numeric_date(const Groups& found, Day today) {
  return calendar_date(found[1], number(found[2]), found[3], "", today);
}

Maybe chinese_date(const Groups& found, Day today) {
  return calendar_date(found[1], number(found[2]), found[3], found[4], today);
}

Maybe english_date(const Groups& found, Day today) {
  const auto [all, lead, day_before, name, day_after, year, unused] = found;
  const Text day = day_before.empty() ? day_after : day_before;
  // Alone, these may be a verb, a name or part of one.
  const bool ambiguous = name.size() == 3 || name == "march" || name == "april" || name == "june";
  if (ambiguous && day.empty() && year.empty() && (lead.empty() || (lead == "this" && name == "may"))) return {};
  const int month = 1 + place_in("jan,feb,mar,apr,may,jun,jul,aug,sep,oct,nov,dec", name);
  Maybe period = calendar_date(year, month, day, lead == "last" ? "" : lead, today);
  if (period && year.empty() && lead == "last") {
    period = calendar_date(period->last < today ? "this" : "last", month, day, "", today);
  }
  return period;
}

Maybe chinese_month(const Groups& found, Day today) {
  const Period month = month_from(today, steps_named(found[1]));
  return found[2].empty() ? part_of(month, found[3]) : day_of(month, number(found[2]));
}

Maybe chinese_week(const Groups& found, Day today) {
  const Period week = week_from(today, steps_named(found[1]));
  if (found[2] == "末") return days_from(week.last, -1, 0);
  return found[2].empty() ? week : day_of(week, number(found[2]));
}

Maybe english_relative(const Groups& found, Day today) {
  const int ahead = steps_named(found[1]);
  const Text unit = found[2];
  if (unit == "year") return months(year_of(today) + ahead, 1, 12);
  if (unit == "month") return month_from(today, ahead);
  if (unit == "week") return week_from(today, ahead);
  if (unit == "weekend") return days_from(week_from(today, ahead).last, -1, 0);
  if (const int weekday = place_in("mon,tue,wed,thu,fri,sat,sun", unit); weekday >= 0) {
    const Day day = week_from(today, 0).first + chrono::days(weekday);
    const int weeks = (ahead < 0 && day >= today) || (ahead > 0 && day <= today) ? ahead : 0;
    return days_from(day, 7 * weeks, 7 * weeks);
  }
  const Period season = in_year("this", unit, today);
  if (ahead < 0 ? season.last < today : ahead == 0 || season.first > today) return season;
  return in_year(found[1], unit, today);
}

Maybe year_then_part(const Groups& found, Day today) { return in_year(found[1], found[2], today); }
Maybe part_then_year(const Groups& found, Day today) { return in_year(found[2], found[1], today); }
Maybe part_of_any_year(const Groups& found, Day today) { return in_year("", found[1], today); }

Maybe ago(const Groups& found, Day today) {
  const int unit = unit_days(found[2]);
  const int back = number(found[1]) * unit;
  return days_from(today, -back - unit / 2, -back + unit / 2);
}

Maybe until_today(const Groups& found, Day today) {
  return days_from(today, -std::max(1, number(found[1])) * unit_days(found[2]), 0);
}

Maybe near_day(const Groups& found, Day today) {
  const int ahead =
      place_in("the day before|前,yesterday|last|昨,today|tonight|this|今,tomorrow|明,the day after|后", found[0]) - 2;
  return days_from(today, ahead, ahead);
}

struct Rule {
  RE2 pattern;
  Maybe (*read)(const Groups&, Day);
};

/// Where two overlap, the earlier rule wins.
const auto& rules() {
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
    return std::array<Rule, 16>{{
        {"\\b" + year + R"([-/.](\d\d?)[-/.](\d\d?))", numeric_date},
        {"\\b" + year + R"(-(\d\d)\b(?:-(\d+))?)", numeric_date},
        {"(?:" + year_zh + "的? ?)?" + small + " ?月" + in_month, chinese_date},
        {"\\b(?:(" + part_en +
             "|(?:first|second|third|last) week(?:end)? of|in|during|since|last|this)[ -])?(?:" + day_en +
             " (?:of )?)?(january|february|march|april|june|july|august|september|october|november|december|"
             "jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)\\b(?:\\.? " +
             day_en + "\\b)?(?:(?:,| of)? ?" + year + "\\b)?",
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
         near_day},
        {"[前后]天|[昨今明][天日早晚]", near_day},
    }};
  };
  // Never freed, since other threads may still be searching while the program exits.
  static const auto* const kRules = new auto(make());
  return *kRules;
}

struct Mention {
  size_t begin = 0;
  size_t end = 0;
  Period period;
};

/// One period for two that are joined as in `3月到5月` or `1 May to 3 June 2030`.
Maybe range(Period from, Text between, Period to) {
  constexpr std::array<Text, 8> kJoins = {"到", "至", "-", "–", "~", "to", "until", "through"};
  if (!std::ranges::contains(kJoins, trim(between))) return std::nullopt;
  if (to.yearly) to = to.around(from.last + chrono::days(182));
  if (from.yearly) from = from.around(to.first - chrono::days(182));
  return from.first <= to.last ? Maybe({from.first, to.last, from.yearly && to.yearly}) : std::nullopt;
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
  std::vector<Mention> mentions;
  for (const Rule& rule : rules()) {
    Groups found;
    for (size_t end = 0;
         mentions.size() < kMostMentions &&
         rule.pattern.Match(dates.rest, end, text.size(), RE2::UNANCHORED, found.data(), found.size());) {
      const auto begin = static_cast<size_t>(found[0].data() - dates.rest.data());
      end = begin + found[0].size();
      if (const Maybe period = rule.read(found, today)) {
        mentions.push_back({begin, end, *period});
        std::fill_n(&dates.rest[begin], end - begin, ' ');
      }
    }
  }
  std::ranges::sort(mentions, {}, &Mention::begin);
  for (size_t previous_end = 0; const auto& [begin, end, period] : mentions) {
    const Text between = text.substr(previous_end, begin - previous_end);
    if (const Maybe joined = dates.periods.empty() ? Maybe() : range(dates.periods.back(), between, period)) {
      dates.periods.back() = *joined;
    } else {
      dates.periods.push_back(period);
    }
    previous_end = end;
  }
  return dates;
}

}  // namespace memoor::search
