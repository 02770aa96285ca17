#include "importers/list_lines.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "support/text.hpp"
#include "support/time.hpp"
#include "text/code_fences.hpp"
#include "text/lines.hpp"

namespace memoor::importers {
namespace {

/// A list may skip this many numbers, where entries were deleted.
constexpr int kLargestStep = 20;
/// A list may start in the middle, but not at what could be a year.
constexpr int kLargestStart = 999;
/// How many numbered lines back an entry's predecessor may be, since nested lists and years come between.
constexpr size_t kLookBack = 30;

/// A number at the start of a line, which may be a marker or a part of the text.
struct LeadingNumber {
  ListLine* line = nullptr;
  int value = 0;
  std::string form;
  std::string_view rest;
  /// As in `3、4月份`, where the two numbers may be a range.
  bool touches_digit = false;
  bool is_marker = false;
};

/// Chats often put the whole list in a code block, so only the fences themselves are left out.
bool is_decoration(std::string_view line) {
  static const RE2 rule(R"([\s\pZ]*(?:[-*_=—]{3,}|(?:[-*] ){2,}[-*]|[-:| ]*\|[-:| ]*)?[\s\pZ]*)"), language(R"(\w*)");
  const auto fence = read_fence(trim(line));
  return fence ? RE2::FullMatch(fence->info, language) : RE2::FullMatch(line, rule);
}

/// From 一 to 九十九.
int chinese_number(std::string_view numeral) {
  constexpr std::u32string_view kDigits = U"一二三四五六七八九";
  int value = 0;
  for (size_t at = 0; at < numeral.size();) {
    const size_t digit = kDigits.find(next_char(numeral, at));
    value = digit == kDigits.npos ? std::max(value, 1) * 10 : value + static_cast<int>(digit) + 1;
  }
  return value;
}

std::optional<LeadingNumber> leading_number(ListLine& line) {
  static const RE2 digits(R"(([(（]?)(\d{1,6})([.)、）．])([\s\pZ]*))");
  static const RE2 chinese(R"(([(（]?)([一二三四五六七八九十]{1,3})([)、）])([\s\pZ]*))");
  static const RE2 circled(R"(([①-⑳])[、.]?[\s\pZ]*)"), digit("^[0-9一二三四五六七八九十]");
  LeadingNumber number{.line = &line, .rest = line.text};
  std::string opening, numeral, closing, space;
  if (RE2::Consume(&number.rest, digits, &opening, &number.value, &closing, &space)) {
    number.form = fold(opening + "1" + closing);
  } else if (RE2::Consume(&number.rest, chinese, &opening, &numeral, &closing, &space)) {
    number.value = chinese_number(numeral);
    number.form = fold(opening + "一" + closing);
  } else if (RE2::Consume(&number.rest, circled, &numeral)) {
    number.value = std::stoi(fold(numeral));
    number.form = "①";
  } else {
    return std::nullopt;
  }
  const bool is_decimal = number.form == "1." && space.empty() && !number.rest.empty() && is_digit(number.rest.front());
  if (is_decimal) return std::nullopt;
  number.touches_digit = closing == "、" && space.empty() && RE2::PartialMatch(number.rest, digit);
  return number;
}

bool counts_on(const LeadingNumber& earlier, const LeadingNumber& later) {
  const int step = later.value - earlier.value;
  const bool is_counting = earlier.is_marker || earlier.value == 1;
  if (earlier.touches_digit || later.touches_digit) {
    return step == 1 && (is_counting || earlier.touches_digit != later.touches_digit);
  }
  if (step == 1) return is_counting || earlier.value <= kLargestStart;
  // Markdown lets every entry be `1.`, and each section of a list may start again.
  return is_counting && (later.value == 1 || (step > 0 && step <= kLargestStep));
}

/// Moves a date in brackets from the text to `date`. Gives whether there was one.
bool take_date_label(ListLine& line) {
  static const RE2 bracketed(R"([\[【]([^\[\]【】]{1,60})[\]】][\s\pZ]*(?:[-–—.:：](?:[\s\pZ]+|$)|[—：])?)");
  static const RE2 undated(R"((?i)\s*(?:unknown(?: date)?|date unknown|no date|undated|未知|日期未知)\s*)");
  static const RE2 ambiguous_date(R"(\s*\d\d?[-/.]\d\d?[-/.]\d{2,4}\b.*)");
  std::string_view rest = line.text;
  std::string label;
  if (!RE2::Consume(&rest, bracketed, &label) || rest.starts_with('(')) return false;
  if (parse_timestamp(label) || RE2::FullMatch(label, ambiguous_date)) line.date = label;
  line.has_date_label = !line.date.empty() || RE2::FullMatch(label, undated);
  if (line.has_date_label) line.text = rest;
  return line.has_date_label;
}

void take_numbers(std::vector<ListLine>& lines) {
  static const RE2 heading(R"(^#+ |(?:[:：]|\*\*)$)");
  std::map<std::string, std::vector<LeadingNumber>> by_form;
  for (ListLine& line : lines) {
    auto number = line.marker.empty() ? leading_number(line) : std::nullopt;
    if (!number) continue;
    // No sentence starts with a number and then a date in brackets.
    ListLine after{.text = number->rest};
    number->is_marker = take_date_label(after);
    // Under a heading, even one entry makes a list.
    if (number->value == 1 && !number->touches_digit && &line != lines.data()) {
      number->is_marker |= RE2::PartialMatch(std::prev(&line)->text, heading);
    }
    auto& same_form = by_form[number->form];
    for (LeadingNumber& earlier : same_form | std::views::reverse | std::views::take(kLookBack)) {
      if (!counts_on(earlier, *number)) continue;
      earlier.is_marker = number->is_marker = true;
      break;
    }
    same_form.push_back(*std::move(number));
  }
  for (const LeadingNumber& number : by_form | std::views::values | std::views::join) {
    if (number.is_marker) {
      number.line->marker = number.form;
      number.line->text = number.rest;
    } else if (!number.touches_digit && number.value <= kLargestStep) {
      number.line->unnumbered = number.rest;
    }
  }
}

void take_bullets(std::vector<ListLine>& lines) {
  static const RE2 bullet(R"(([-*+–—－])(?:[\s\pZ]+|$)|([•·●○◦▪■‣・])[\s\pZ]*)");
  // A dash that touches its text may be a minus or an option, so it counts only if most lines have one.
  static const RE2 tight(R"(^-(?:\p{Han}|I\b|\pL\p{Ll}+ ))");
  const auto is_tight = [](const ListLine& line) { return RE2::PartialMatch(line.text, tight); };
  const auto tight_lines = static_cast<size_t>(std::ranges::count_if(lines, is_tight));
  const bool has_tight_bullets = tight_lines > 1 && 2 * tight_lines > lines.size();
  for (ListLine& line : lines) {
    if (std::string spaced, round; RE2::Consume(&line.text, bullet, &spaced, &round)) {
      line.marker = spaced + round;
    } else if (has_tight_bullets && is_tight(line)) {
      line.marker = "-";
      line.text.remove_prefix(1);
    }
  }
}

}  // namespace

std::vector<ListLine> read_list_lines(std::string_view text) {
  static const RE2 space(R"([\s\pZ\x{200B}\x{FEFF}]*)");
  std::vector<ListLine> lines;
  for (size_t number = 0; const std::string_view typed : split_lines(text)) {
    ++number;
    if (is_decoration(typed)) continue;
    ListLine line{.number = number, .typed = typed, .text = trim(typed)};
    line.starts_block = lines.empty() || lines.back().number + 1 < number;
    RE2::Consume(&line.text, space);
    lines.push_back(std::move(line));
  }
  take_bullets(lines);
  take_numbers(lines);
  for (ListLine& line : lines) take_date_label(line);
  return lines;
}

bool is_nested(const ListLine& line, const ListLine& above) {
  return line.indent() > above.indent() + (line.typed.starts_with('\t') ? 0 : 1);
}

}  // namespace memoor::importers
