#pragma once

// Finds the dates that a text names, in English and Chinese. Days are those of UTC, and weeks start on Monday.

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace memoor::search {

using Day = std::chrono::sys_days;

/// Whole days, both ends included.
struct Period {
  Day first;
  Day last;
  /// It was named without a year, as in `9月下旬`, so it comes round every year.
  bool yearly = false;

  /// The time that it comes round nearest to a day.
  Period around(Day day) const;
  /// The days between it and another; 0 if they overlap.
  int gap(const Period& other) const;
  int days() const { return static_cast<int>((last - first).count()) + 1; }
  bool operator==(const Period&) const = default;
};

struct Dates {
  /// In the order of the text.
  std::vector<Period> periods;
  /// The text without them.
  std::string rest;
};

/// Takes text from `normalize`. Words such as `last week` and `上个月` count from `today`.
Dates find_dates(std::string_view text, Day today);

}  // namespace memoor::search
