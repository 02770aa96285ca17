#pragma once

#include "text/dates/rules.hpp"

namespace memoor::dates {

/// One date in a text, and the bytes that name it.
struct Mention {
  size_t begin = 0;
  size_t end = 0;
  Form form = Form::calendar;
  Period period;
  /// The other reading of `next Friday`, while this week's Friday is still to come.
  std::optional<Day> other_day;
};

/// In the order of the text, which must be normalized. `rest` becomes the text with spaces in place of date words.
std::vector<Mention> find_mentions(std::string_view text, Day today, DatesOf kind, std::string& rest);

/// Whether the text between two dates makes a range of them: `3月到5月`, `1 May to 3 June`.
bool joins_range(std::string_view between);

}  // namespace memoor::dates
