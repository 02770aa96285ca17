#pragma once

// Finds the dates that a text names, in English and Chinese. Weeks start on Monday.

#include <cstdint>
#include <vector>

#include "support/time.hpp"

namespace memoor {

/// Whole days, both ends included.
struct Period {
  Day first;
  Day last;
  /// True if the text gave no year, as in `9月下旬`. The period then repeats every year.
  bool yearly = false;

  /// For a yearly period, the occurrence nearest to a day. Any other period is returned unchanged.
  Period around(Day day) const;
  /// The number of days between two periods; 0 if they overlap.
  int gap(const Period& other) const;
  int days() const { return static_cast<int>((last - first).count()) + 1; }
  bool operator==(const Period&) const = default;
};

struct Dates {
  /// In the order of the text.
  std::vector<Period> periods;
  /// The text with spaces in place of the dates.
  std::string rest;
};

/// Only a question can name a time as loosely as `coming up`, `the other day` or `最近`.
enum class DatesOf : uint8_t { question, statement };

/// The text must come from `search::normalize`. Words such as `last week` and `上个月` count from `today`.
Dates find_dates(std::string_view text, Day today, DatesOf kind = DatesOf::question);

/// What the relative dates of any text meant on the day that it was said, such as `明天=2026-12-31, next
/// month=2027-01`. A span is `2027-01-04..2027-01-10`, and a rough date `in two weeks≈2027-01-13`. Habits, absolute
/// dates and `today` are left out, so it is mostly empty. It is one line, and has only the date words of the text, in
/// lower case.
std::string label_relative_dates(std::string_view text, Day said);

}  // namespace memoor
