#pragma once

// The notations of dates, and what each means. mentions.cpp applies them to a text.

#include <re2/re2.h>

#include <span>

#include "text/dates.hpp"
#include "text/dates/sentence.hpp"

namespace memoor::dates {

/// The whole match of a pattern, then its groups.
using Groups = std::array<std::string_view, 7>;

enum class Form : uint8_t {
  /// Relative only if its year is a word, as in `last May`.
  calendar,
  relative,
  /// A count of days or more, before or after today: `two weeks ago`.
  counted,
  /// These two take their week or month from a date beside them, or else from the tense.
  weekday,
  day_of_month,
  /// A span that ends or starts today: `the past week`.
  window,
  /// Counts only in a question that names no other time.
  vague,
};

struct Rule {
  Form form;
  RE2 pattern;
  /// Nothing if the words are no date in this sentence.
  std::optional<Period> (*read)(const Groups&, const Sentence&, Day today);
};

/// Where two matches overlap, the earlier rule wins.
std::span<const Rule> rules();

/// The first day with this number in its month, from `start` on, or backward from it for the past.
std::optional<Day> nearest_day_of_month(Day start, int number, Tense tense);

}  // namespace memoor::dates
