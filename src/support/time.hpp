#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace memoor {

using Instant = std::chrono::sys_seconds;
/// A date of the calendar, in no zone. It converts to an `Instant` silently, but as midnight UTC: use `start_of_day`.
using Day = std::chrono::sys_days;

/// The user's day on which an instant falls, and the first instant of such a day. See support/time_zone.hpp.
Day local_day(Instant instant);
Instant start_of_day(Day day);

/// A moment, or a whole day of the user's if it was written without a time.
struct Timestamp {
  /// For a whole day, its start, which depends on the zone. Ids and hashes take `in_any_zone` instead.
  Instant instant;
  bool date_only = false;

  /// The last second that it covers.
  Instant end() const {
    return date_only ? start_of_day(local_day(instant) + std::chrono::days(1)) - std::chrono::seconds(1) : instant;
  }
  /// The same on every device: a whole day counts as its midnight in UTC.
  Instant in_any_zone() const { return date_only ? Instant(local_day(instant)) : instant; }
  bool operator==(const Timestamp&) const = default;
};

Instant now();

/// Reads a date that starts with its year (`2026-09-11`, `2026/9/11`, `2026.9.11`, `2026年9月11日`) or names its month
/// in English (`11 Sep 2026`, `September 11th, 2026`), then an optional time and offset. A date alone is the user's
/// day, and a time with no offset is in UTC. `01/02/2026` is not read, since it could be either of two days.
std::optional<Timestamp> parse_timestamp(std::string_view text);

/// `2026-09-11T08:30:00Z`, or `2026-09-11` for a whole day.
std::string format_timestamp(Timestamp time);
std::string format_instant(Instant instant);
/// The user's day on which an instant falls. For a `Day`, use `format_day`.
std::string format_date(Instant instant);
std::string format_day(Day day);
/// The day in UTC, for names that every device must agree on.
std::string format_utc_date(Instant instant);

/// A positive span of at most 1,000 years: seconds, or a number and one of `s`, `m`, `h`, `d`, `w` and `y`.
std::optional<std::chrono::seconds> parse_duration(std::string_view text);

// Month names and calendar dates. Each reader of dates has its own patterns, since each accepts other notations, and
// uses this to interpret what they match.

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
