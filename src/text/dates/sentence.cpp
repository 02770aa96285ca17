#include "text/dates/sentence.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <span>

namespace memoor::dates {
namespace {

/// How many bytes are read on each side of a date.
constexpr size_t kReach = 160;

/// Widens a span of the text up to the nearest marks on each side.
std::pair<size_t, size_t> widen(std::string_view text, size_t begin, size_t end,
                                std::span<const std::string_view> marks) {
  const auto is_mark_at = [&](size_t at) {
    return std::ranges::any_of(marks, [&](std::string_view mark) { return text.substr(at).starts_with(mark); });
  };
  const auto is_mark_before = [&](size_t at) {
    return std::ranges::any_of(marks, [&](std::string_view mark) { return text.substr(0, at).ends_with(mark); });
  };
  size_t first = begin, last = end;
  while (first > 0 && begin - first < kReach && !is_mark_before(first)) --first;
  while (last < text.size() && last - end < kReach && !is_mark_at(last)) ++last;
  return {first, last};
}

/// A plan wins over a past verb, since `I said that I will call on Friday` is about a Friday to come.
Tense tense_of(std::string_view words) {
  static const RE2 future(
      R"(\b(?:will|won't|shall|gonna|going to|due|deadline|needs?|must|should|ha(?:ve|s) to|plan(?:s|ning)?|remind|)"
      R"(booked|(?:re)?scheduled|postponed|is|are|am \w+ing)\b|['’](?:ll|m|re)\b|)"
      R"((?:^|[^主重只])要|将|马上|快到|打算|准备|计划|安排|记得|别忘|提醒|截止|到期|[约订定][了好在]|改[到成在]|推迟)");
  static const RE2 past(
      R"(\b(?:was|were|did|had|been|went|got|saw|met|came|took|made|gave|said|told|bought|sold|paid|sent|spent|left|)"
      R"(lost|found|ran|ate|drank|flew|drove|wrote|spoke|began|broke|fell|felt|won|built|[a-z]{2,}[a-df-z]ed)\b|)"
      R"(了|[去见吃看来做说聊]过|刚|已经)");
  if (RE2::PartialMatch(words, future)) return Tense::future;
  return RE2::PartialMatch(words, past) ? Tense::past : Tense::unknown;
}

}  // namespace

Sentence::Sentence(std::string_view text, size_t begin, size_t end) {
  static constexpr auto kStops = std::to_array<std::string_view>({". ", "!", "?", ";", "。", "\n"});
  const auto [first, last] = widen(text, begin, end, kStops);
  text_ = text.substr(first, last - first);
  begin_ = begin - first;
  end_ = end - first;
}

std::string_view Sentence::clause() const {
  static constexpr auto kBreaks = std::to_array<std::string_view>({",", " but ", " so "});
  const auto [first, last] = widen(text_, begin_, end_, kBreaks);
  return text_.substr(first, last - first);
}

Tense Sentence::tense() const {
  static const RE2 looks_back(R"((?:\b(?:since|this past) |自从?)$)");
  static const RE2 looks_ahead(R"(\b(?:by|for|to|until|till|due|coming) $)");
  if (RE2::PartialMatch(before(), looks_back)) return Tense::past;
  if (RE2::PartialMatch(before(), looks_ahead)) return Tense::future;
  const Tense near = tense_of(clause());
  return near == Tense::unknown ? tense_of(text_) : near;
}

bool Sentence::is_habit() const {
  static const RE2 habit(
      R"(\b(?:every|each|(?:bi)?weekly|monthly|usually|always|never|often|normally|typically|alternate|)"
      R"((?:a|per) (?:week|month)|of the month|(?:mon|tues|wednes|thurs|fri|satur|sun|week)days|)"
      R"([a-z]+day (?:morning|afternoon|evening|night)s)\b|)"
      R"(每|逢|隔周|通常|一般|总是|经常|平时|习惯|固定|从不|喜欢|都[会要是去在不])");
  // `Every week I swim, mostly on Friday` is a habit too, unless the clause has a tense of its own.
  return RE2::PartialMatch(clause(), habit) ||
         (RE2::PartialMatch(before(), habit) && tense_of(clause()) == Tense::unknown);
}

bool Sentence::splits_word() const {
  static const RE2 ends_a_word(
      "[马晚早线网加以路会]上|[一线以剩私]下|[基日成版根]本|[以之然最今此]后|[目之以提当]前|[说证发聪表]明|[如至]今|["
      "过失]去|[附靠接]近");
  static const RE2 starts_a_word("周[边围期年]|月[饼亮球光]|天性");
  constexpr size_t kHanBytes = 3;
  const auto pair_at = [&](size_t at) { return at < kHanBytes ? "" : text_.substr(at - kHanBytes, 2 * kHanBytes); };
  return RE2::FullMatch(pair_at(begin_), ends_a_word) || RE2::FullMatch(pair_at(end_), starts_a_word);
}

}  // namespace memoor::dates
