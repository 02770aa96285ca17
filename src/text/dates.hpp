#pragma once

// Finds the dates that a text names, in English and Chinese. Days are those of UTC, and weeks start on Monday.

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

/// The text must come from `search::normalize`. Words such as `last week` and `上个月` count from `today`.
Dates find_dates(std::string_view text, Day today);

}  // namespace memoor
