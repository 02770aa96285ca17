#include "support/calendar.hpp"

#include <charconv>

#include "support/text.hpp"

namespace memoor {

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
