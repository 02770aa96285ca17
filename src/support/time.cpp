#include "support/time.hpp"

#include <re2/re2.h>

#include <charconv>

#include "support/text.hpp"
#include "support/time_zone.hpp"

namespace memoor {
namespace {

namespace chrono = std::chrono;

int number_or_zero(const std::string& digits) { return digits.empty() ? 0 : std::stoi(digits); }

/// Reads a date at the start of folded text, and removes it from the text.
std::optional<Day> consume_date(std::string_view& text) {
  static const RE2 numeric(R"((\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)(?:\s*[日号號])?)");
  static const RE2 day_first(R"((?:[a-z]+,\s*)?(\d\d?)(?:st|nd|rd|th)?[ -]([a-z]{3,9})\.?,?[ -](\d{4}))");
  static const RE2 month_first(R"((?:[a-z]+,\s*)?([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4}))");
  int year = 0, day = 0;
  std::string_view month;
  const bool is_read = RE2::Consume(&text, numeric, &year, &month, &day) ||
                       RE2::Consume(&text, day_first, &day, &month, &year) ||
                       RE2::Consume(&text, month_first, &month, &day, &year);
  return is_read ? calendar_day(year, read_month(month), day) : std::nullopt;
}

/// A time of day, as the distance from midnight UTC.
std::optional<chrono::seconds> parse_clock(std::string_view text) {
  static const RE2 clock(R"((?:t|,?\s+(?:at\s+)?)(\d\d?):([0-5]\d)(?::([0-5]\d|60)(?:[.,]\d+)?)?\s*([ap]m)?)"
                         R"(\s*(?:z|utc|gmt)?(?:([+-])([01]\d):?([0-5]\d)?)?)");
  int hour = 0, minute = 0;
  std::string second, am_pm, sign, zone_hours, zone_minutes;
  if (!RE2::FullMatch(text, clock, &hour, &minute, &second, &am_pm, &sign, &zone_hours, &zone_minutes) ||
      hour > (am_pm.empty() ? 23 : 12)) {
    return std::nullopt;
  }
  if (!am_pm.empty()) hour = hour % 12 + (am_pm == "pm" ? 12 : 0);
  const int offset = (number_or_zero(zone_hours) * 60 + number_or_zero(zone_minutes)) * (sign == "-" ? -1 : 1);
  return chrono::hours(hour) + chrono::minutes(minute - offset) + chrono::seconds(number_or_zero(second));
}

}  // namespace

Day local_day(Instant instant) { return local_zone().day_of(instant); }

Instant start_of_day(Day day) { return local_zone().start_of(day); }

Instant now() { return chrono::floor<chrono::seconds>(chrono::system_clock::now()); }

std::optional<Timestamp> parse_timestamp(std::string_view text) {
  const std::string folded = fold(text);
  std::string_view rest = trim(folded);
  const auto day = consume_date(rest);
  if (!day) return std::nullopt;
  if (rest.empty()) return Timestamp{start_of_day(*day), true};
  const auto clock = parse_clock(rest);
  if (!clock) return std::nullopt;
  // An offset can move the time into a year that does not fit in four digits.
  const Instant instant = *day + *clock;
  const int year = year_of(chrono::floor<chrono::days>(instant));
  return year >= 0 && year <= 9999 ? std::optional(Timestamp{instant}) : std::nullopt;
}

std::string format_timestamp(Timestamp time) {
  return time.date_only ? format_date(time.instant) : format_instant(time.instant);
}

std::string format_instant(Instant instant) { return fmt("{:%FT%TZ}", instant); }

std::string format_date(Instant instant) { return format_day(local_day(instant)); }

std::string format_day(Day day) { return fmt("{:%F}", day); }

std::string format_utc_date(Instant instant) { return fmt("{:%F}", instant); }

std::optional<chrono::seconds> parse_duration(std::string_view text) {
  static const RE2 pattern(R"((\d{1,12}(?:\.\d+)?)\s*([smhdwy]?))");
  constexpr std::string_view kUnits = "smhdwy";
  constexpr std::array<double, 6> kSeconds = {1, 60, 3'600, 86'400, 604'800, 31'536'000};
  double count = 0;
  std::string unit;
  if (!RE2::FullMatch(ascii_lower(trim(text)), pattern, &count, &unit)) return std::nullopt;
  const double seconds = count * kSeconds[kUnits.find(unit)];
  if (seconds < 1 || seconds > 1000 * kSeconds.back()) return std::nullopt;
  return chrono::seconds(static_cast<int64_t>(seconds));
}

int read_month(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  if (number >= 1 && number <= 12) return number;
  for (int month = 1; text.size() >= 3 && month <= 12; ++month) {
    if (ascii_lower(kMonthNames[month - 1]).starts_with(ascii_lower(text))) return month;
  }
  return 0;
}

std::optional<Day> calendar_day(int year, int month, int day) {
  // The standard types keep only the low byte of a month or a day.
  if (month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  const auto date = std::chrono::year(year) / month / day;
  return date.ok() ? std::optional<Day>(date) : std::nullopt;
}

}  // namespace memoor
