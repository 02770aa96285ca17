#include <re2/re2.h>

#include <algorithm>

#include "record/field_changes.hpp"
#include "support/text.hpp"
#include "support/time.hpp"

namespace memoor {
namespace {

const Message kHint =
    msg("revise.give_whole_text", "Give the whole new text as `content`, or the part to replace as `old_value`.");

/// Views into the text that is being revised.
using Spans = std::vector<std::string_view>;

const RE2& date_pattern() {
  static const RE2 pattern([] {
    constexpr std::string_view kDay = R"((?:[12]\d|3[01]|0?[1-9]))";
    constexpr std::string_view kYear = R"((?:19|2\d)\d\d)";
    constexpr std::string_view kDigit = "[0-9０-９〇零一二两三四五六七八九十]";
    return fmt(R"((?i){2}[-/.]\d\d?[-/.]{1}|\d\d?[-/.]\d\d?[-/.]{2}|{2}-(?:0[1-9]|1[0-2])\b)"
               R"(|(?:{3}{{4}} ?年 ?)?{3}{{1,2}} ?月(?: ?{3}{{1,3}} ?[日号號])?)"
               R"(|\b{1}(?:st|nd|rd|th)?(?: of)? {0}\b(?:\.?,? {2})?)"
               R"(|\b{0}\.? (?:{2}|{1}(?:st|nd|rd|th)?\b(?:,? {2})?))",
               kMonthPattern, kDay, kYear, kDigit);
  }());
  return pattern;
}

constexpr std::string_view kNumber = R"([-+−]?[0-9０-９]+(?:[,_]\d{3})*(?:\.\d+)?)";

Spans find_all(std::string_view text, const RE2& pattern) {
  Spans found;
  absl::string_view match;
  for (size_t offset = 0; pattern.Match(text, offset, text.size(), RE2::UNANCHORED, &match, 1);) {
    found.emplace_back(match.data(), match.size());
    offset = match.data() + match.size() - text.data();
  }
  return found;
}

size_t offset_of(std::string_view span, std::string_view text) { return span.data() - text.data(); }

/// Finds the dates, except those inside a longer name such as `report-2026-10-15.md`.
Spans find_dates(std::string_view text) {
  static const RE2 joined_before(R"((?:\w|\w[-/.])$)");
  static const RE2 joined_after(R"(^(?:[^\WT]|T\D|[-/.]\w))");
  Spans dates = find_all(text, date_pattern());
  std::erase_if(dates, [&](std::string_view date) {
    const size_t start = offset_of(date, text), back = std::min<size_t>(start, 2);
    if (date.contains("月")) return false;
    return RE2::PartialMatch(text.substr(start - back, back), joined_before) ||
           RE2::PartialMatch(text.substr(start + date.size(), 2), joined_after);
  });
  return dates;
}

/// Finds the numbers, with or without a unit, except those inside a date, a time, a version or an identifier.
Spans find_numbers(std::string_view text) {
  static const RE2 word(R"([-+−]?[\w０-９]+(?:[-.,:/][\w０-９]+)*)");
  static const RE2 quantity(
      fmt(R"((?i)({0})(?:[-,/]({0}))?)"
          R"((?:[kmgt]i?b|[kmg]?hz|[kcm]?m|[km]?g|m?[sl]|min|h|px|pt|[kxvw]|[ap]m)?(?:[-/][a-z]+)*)",
          kNumber));
  std::string masked(text);
  for (const auto date : find_all(text, date_pattern())) {
    std::fill_n(masked.data() + offset_of(date, text), date.size(), date.contains("月") ? ' ' : '_');
  }
  Spans numbers;
  for (const auto token : find_all(masked, word)) {
    absl::string_view first, second;
    if (!RE2::FullMatch(token, quantity, &first, &second)) continue;
    for (const auto number : {first, second}) {
      if (!number.empty()) numbers.push_back(text.substr(offset_of(number, masked), number.size()));
    }
  }
  return numbers;
}

/// The length of a text without its times, amounts and stop words. A word counts two, and a Chinese character one.
size_t content_length(std::string_view text) {
  static const RE2 stop_words(
      R"((?i)\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)days?|tomorrow|next|last|this|every|week|month|year|)"
      R"(morning|afternoon|evening|noon|night|the|an?|at|on|in|by|of|to|and)\b|\d[\d.,:]* ?[a-z]{0,3}\b|)"
      R"([上下本这每]?个?(?:周|星期|礼拜)[一二三四五六日天末]|[今明后昨每][天年晚早]|[上中下]午|[早晚]上|凌晨|)"
      R"([\d一二两三四五六七八九十百千万]+ ?[点分天年个元楼]半?)");
  static const RE2 word(R"([^\x00-\x2f\x3a-\x40\x5b-\x60\x7b-\x7f\x{2000}-\x{10ffff}][^\s\x{2000}-\x{10ffff}]*)");
  std::string rest(text);
  RE2::GlobalReplace(&rest, date_pattern(), " ");
  RE2::GlobalReplace(&rest, stop_words, " ");
  size_t total = 2 * find_all(rest, word).size();
  for (size_t offset = 0; offset < rest.size();) total += is_cjk(next_char(rest, offset)) ? 1 : 0;
  return total;
}

/// Whether a short text looks like a sentence: it has a subject pronoun, a common verb, a label or a full stop.
bool looks_like_statement(std::string_view text) {
  static const RE2 sign(R"((?i)\b(?:i|we|s?he|they|is|are|was|were|has|have|must|not?|never|always|moved|due|)"
                        R"((?:use|prefer|like|love|hate|need|want|live|work|run|keep|avoid)s?)\b|\D[:：=].|[.!。！]$|)"
                        R"([我他她是在有用要不没已改叫住爱了]|偏好|喜欢|讨厌|必须|禁止)");
  return RE2::PartialMatch(text, sign);
}

/// Whether `value` is only a name, a time or a similar fragment, while `current` is a whole statement.
bool is_fragment(std::string_view value, std::string_view current) {
  constexpr size_t kOneWord = 2, kFewWords = 6;
  const size_t new_length = content_length(value), old_length = content_length(current);
  if (new_length > kFewWords) return false;
  if (old_length <= 2 * kOneWord && !looks_like_statement(current) && new_length + kOneWord >= old_length) return false;
  if (new_length > kOneWord && looks_like_statement(value)) return false;
  const bool has_same_prefix = fold(truncate(value, 6)) == fold(truncate(current, 6));
  return !has_same_prefix || new_length == 0 || 3 * new_length < 2 * old_length;
}

Result<std::string> replace_span(std::string_view current, std::string_view span, std::string_view value) {
  std::string text(current);
  return read_content("content", text.replace(offset_of(span, current), span.size(), value));
}

Result<std::string> replace_part(std::string_view current, std::string_view old_value, std::string_view new_value) {
  const size_t first = current.find(old_value);
  if (first == current.npos) {
    return fail(
        Code::invalid_request, msg("revise.old_value_missing", "`old_value` is not in the record's text."),
        msg("revise.copy_exactly", "Copy it exactly from the record, or give the whole new text as `content`."));
  }
  if (current.find(old_value, first + 1) != current.npos) {
    return fail(
        Code::invalid_request, msg("revise.old_value_repeated", "`old_value` is in the record's text more than once."),
        msg("revise.add_context",
            "Add the words around it to `old_value` and `new_value`, or give the whole new text as `content`."));
  }
  return replace_span(current, current.substr(first, old_value.size()), new_value);
}

Result<std::string> replace_only(std::string_view current, const Spans& found, std::string_view kind,
                                 std::string_view value) {
  if (found.size() == 1) return replace_span(current, found.front(), value);
  return fail(Code::invalid_request,
              found.empty() ? msg("revise.nothing_to_replace",
                                  "`new_value` is a bare {0}, and the record has no {0} for it to replace.", kind)
                            : msg("revise.several_to_replace",
                                  "`new_value` is a bare {0}, and the record has {1} {0}s.", kind, found.size()),
              kHint);
}

}  // namespace

Result<std::string> revise_content(std::string_view current, const Transaction& transaction) {
  static const RE2 number(kNumber);
  if (transaction.content) return *transaction.content;
  if (!transaction.new_value) return std::string(current);
  if (transaction.old_value) return replace_part(current, *transaction.old_value, *transaction.new_value);

  const std::string_view value = trim(*transaction.new_value);
  if (RE2::FullMatch(value, date_pattern())) return replace_only(current, find_dates(current), "date", value);
  if (RE2::FullMatch(value, number)) return replace_only(current, find_numbers(current), "number", value);
  if (is_fragment(value, current)) {
    return fail(Code::invalid_request,
                msg("revise.fragment", "`new_value` is only a fragment, and would replace the record's whole text."),
                kHint);
  }
  return *transaction.new_value;
}

}  // namespace memoor
