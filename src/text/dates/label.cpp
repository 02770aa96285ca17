#include <algorithm>

#include "support/text.hpp"
#include "text/dates/mentions.hpp"

namespace memoor {
namespace {

constexpr size_t kLabelledBytes = 8'000;
constexpr size_t kMaxLabels = 4;

/// Simplifies the traditional characters of the date rules. Every byte keeps its offset.
std::string with_simplified_date_words(std::string text) {
  constexpr std::u32string_view kTraditional = U"週個禮後號兩幾過來這將劃約訂會經見說發當總時習慣從歡馬線網備記別遲長";
  constexpr std::u32string_view kSimplified = U"周个礼后号两几过来这将划约订会经见说发当总时习惯从欢马线网备记别迟长";
  static_assert(kTraditional.size() == kSimplified.size());
  return replace_chars(std::move(text), kTraditional, kSimplified);
}

bool is_relative(const dates::Mention& mention, std::string_view words) {
  static const RE2 relative_year("^(?:last|next) [a-z]+(?:$|\\.? \\d\\d?(?:[a-z]|$))|[前去今明] ?年");
  if (mention.form == dates::Form::calendar) return RE2::PartialMatch(words, relative_year);
  return mention.form != dates::Form::window;
}

/// A whole year or month is written as one.
std::string span_text(const Period& period) {
  std::string first = format_day(period.first);
  const std::string last = format_day(period.last);
  if (period.days() == 1) return first;
  if (first.ends_with("-01-01") && last == first.substr(0, 4) + "-12-31") return first.substr(0, 4);
  if (first.ends_with("-01") && format_day(period.last + std::chrono::days(1)).ends_with("-01")) {
    return period.days() <= 31 ? first.substr(0, 7) : first.substr(0, 7) + ".." + last.substr(0, 7);
  }
  return first + ".." + last;
}

std::string meaning_of(const dates::Mention& mention) {
  const Period& period = mention.period;
  if (mention.other_day) return fmt("={} or {}", format_day(*mention.other_day), format_day(period.first));
  if (mention.form != dates::Form::counted || period.days() == 1) return "=" + span_text(period);
  // Its middle, as a year, a month or a day, by how wide it is.
  const size_t length = period.days() > 360 ? 4 : period.days() > 28 ? 7 : 10;
  return "≈" + format_day(period.first + std::chrono::days(period.days() / 2)).substr(0, length);
}

}  // namespace

std::string label_relative_dates(std::string_view text, Day said) {
  const std::string folded = fold(truncate(text, kLabelledBytes));
  std::string rest;
  std::vector<std::string> labels;
  for (const auto& mention : dates::find_mentions(with_simplified_date_words(folded), said, DatesOf::statement, rest)) {
    const std::string_view words = std::string_view(folded).substr(mention.begin, mention.end - mention.begin);
    if (!is_relative(mention, words) || mention.period == Period{said, said}) continue;
    std::string label = fmt("{}{}", words, meaning_of(mention));
    if (labels.size() < kMaxLabels && !std::ranges::contains(labels, label)) labels.push_back(std::move(label));
  }
  return join(labels, ", ");
}

}  // namespace memoor
