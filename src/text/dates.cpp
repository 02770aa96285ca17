#include "text/dates.hpp"

#include <algorithm>
#include <cmath>

#include "text/dates/mentions.hpp"

namespace memoor {
namespace {

namespace chrono = std::chrono;

/// Joins two periods into a range, if the text between them says so.
std::optional<Period> join_range(Period from, std::string_view between, Period to) {
  if (!dates::joins_range(between)) return std::nullopt;
  if (to.yearly) to = to.around(from.last + chrono::days(182));
  if (from.yearly) from = from.around(to.first - chrono::days(182));
  return from.first <= to.last ? std::optional(Period{from.first, to.last, from.yearly && to.yearly}) : std::nullopt;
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

Dates find_dates(std::string_view text, Day today, DatesOf kind) {
  Dates found;
  for (size_t previous_end = 0; const dates::Mention& mention : dates::find_mentions(text, today, kind, found.rest)) {
    const std::string_view between = text.substr(previous_end, mention.begin - previous_end);
    const auto joined =
        found.periods.empty() ? std::nullopt : join_range(found.periods.back(), between, mention.period);
    if (joined) found.periods.pop_back();
    found.periods.push_back(joined.value_or(mention.period));
    if (mention.other_day) found.periods.push_back({*mention.other_day, *mention.other_day});
    previous_end = mention.end;
  }
  return found;
}

}  // namespace memoor
