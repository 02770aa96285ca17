#pragma once

// Month names and calendar dates. Each reader of dates has its own patterns, since each accepts other notations, and
// uses this to interpret what they match.

#include <array>
#include <chrono>
#include <optional>
#include <string_view>

namespace memoor {

using Day = std::chrono::sys_days;

inline constexpr std::array<std::string_view, 12> kMonthNames = {"January",   "February", "March",    "April",
                                                                 "May",       "June",     "July",     "August",
                                                                 "September", "October",  "November", "December"};

/// A regular expression for a month's English name or its usual abbreviation, in lower case. It captures nothing.
inline constexpr std::string_view kMonthPattern =
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|"
    "oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";

/// Reads a month from digits, or from three or more first letters of its English name. Returns 1 to 12, or else 0.
int read_month(std::string_view text);

/// Nothing if the calendar has no such day.
std::optional<Day> calendar_day(int year, int month, int day);

inline int year_of(Day day) { return static_cast<int>(std::chrono::year_month_day(day).year()); }

}  // namespace memoor
