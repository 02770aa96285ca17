#include "text/dates/mentions.hpp"

#include <re2/set.h>

#include <algorithm>

#include "support/text.hpp"

namespace memoor::dates {
namespace {

/// The search stops after this many dates, or this many matches of one rule, which bounds the work on a table of dates.
constexpr size_t kMaxMentions = 32;
constexpr size_t kMaxMatches = 256;

/// The numbers of the rules whose patterns occur in the text. One pass finds them all, and most texts have none.
std::vector<int> matching_rules(std::string_view text) {
  // Never freed, like the rules.
  static const auto* const patterns = [] {
    auto* set = new RE2::Set(RE2::Options(), RE2::UNANCHORED);
    for (const Rule& rule : rules()) set->Add(rule.pattern.pattern(), nullptr);
    set->Compile();
    return set;
  }();
  std::vector<int> numbers;
  patterns->Match(text, &numbers);
  return numbers;
}

void add_mentions(const Rule& rule, std::string_view text, Day today, std::string& rest,
                  std::vector<Mention>& mentions) {
  Groups found;
  for (size_t start = 0, matches = 0;
       mentions.size() < kMaxMentions && matches < kMaxMatches &&
       rule.pattern.Match(rest, start, rest.size(), RE2::UNANCHORED, found.data(), found.size());
       ++matches) {
    const auto begin = static_cast<size_t>(found[0].data() - rest.data());
    const size_t end = begin + found[0].size();
    const Sentence sentence(text, begin, end);
    if (sentence.splits_word()) {
      // A date may start one character later, as in `记一下下周五`.
      start = begin;
      next_char(text, start);
      continue;
    }
    start = end;
    const auto period = rule.read(found, sentence, today);
    if (!period) continue;
    Mention& mention = mentions.emplace_back(Mention{begin, end, rule.form, *period});
    const Day week_before = period->first - std::chrono::weeks(1);
    if (found[1] == "next" && found[0] == fmt("next {}", found[2]) && found[2].ends_with("day") &&
        week_before > today + std::chrono::days(1)) {
      mention.other_day = week_before;
    }
    std::fill_n(&rest[begin], end - begin, ' ');
  }
}

bool is_floating(const Mention& mention) { return mention.form == Form::weekday || mention.form == Form::day_of_month; }

/// Moves a weekday or a day of the month to its first occurrence from `start` on.
void move_after(Mention& mention, Day start) {
  const Day day = mention.period.first;
  const auto number = static_cast<int>(unsigned{std::chrono::year_month_day(day).day()});
  const Day moved = mention.form == Form::weekday ? start + (std::chrono::weekday(day) - std::chrono::weekday(start))
                                                  : nearest_day_of_month(start, number, Tense::future).value_or(day);
  mention.period = {moved, moved + (mention.period.last - day)};
}

/// Reads weekdays and days of the month by their neighbours. `Friday, 8 January` is one date, `下周一到周三` stays in
/// one week, and `Monday to Friday` is a timetable.
std::vector<Mention> resolve_neighbours(std::vector<Mention> mentions, std::string_view text, Day today) {
  static const RE2 apposition(R"([ ,(]*(?:the )?)");
  static const RE2 list(R"( ?(?:,|,? ?and|or|&|/|、|和|或|跟)? ?)");
  std::vector<bool> is_dropped(mentions.size());
  for (size_t at = 1; at < mentions.size(); ++at) {
    Mention &left = mentions[at - 1], &right = mentions[at];
    const std::string_view between = text.substr(left.end, right.begin - left.end);
    const bool is_series = joins_range(between) || RE2::FullMatch(between, list);
    const auto names_same_day = [&](const Mention& weekday, const Mention& date) {
      return weekday.form == Form::weekday && date.form != Form::weekday && date.period.days() == 1 &&
             (date.form != Form::relative || date.period == weekday.period || date.period.first == today) &&
             RE2::FullMatch(between, apposition);
    };
    if (names_same_day(left, right)) {
      is_dropped[at - 1] = true;
    } else if (names_same_day(right, left)) {
      is_dropped[at] = true;
    } else if (is_series && left.form == Form::weekday && right.form == Form::weekday) {
      const bool is_anchored = at > 1 && !is_floating(mentions[at - 2]) && left.begin - mentions[at - 2].end <= 5;
      // The tense is read at the first day, since `to` before the second would look like a plan.
      const Tense tense = Sentence(text, left.begin, left.end).tense();
      if (is_dropped[at - 1] || (!is_anchored && tense == Tense::unknown)) is_dropped[at - 1] = is_dropped[at] = true;
      move_after(right, left.period.first);
    } else if (is_series && is_floating(right) && left.period.days() == 1 && !between.contains(',')) {
      move_after(right, left.period.around(today).first);
    }
  }
  std::vector<Mention> kept;
  for (size_t at = 0; at < mentions.size(); ++at) {
    if (!is_dropped[at]) kept.push_back(mentions[at]);
  }
  return kept;
}

}  // namespace

bool joins_range(std::string_view between) {
  constexpr std::array<std::string_view, 8> kJoins = {"到", "至", "-", "–", "~", "to", "until", "through"};
  return std::ranges::contains(kJoins, trim(between));
}

std::vector<Mention> find_mentions(std::string_view text, Day today, DatesOf kind, std::string& rest) {
  rest = text;
  std::vector<Mention> mentions;
  std::vector<int> matching = matching_rules(rest);
  for (int number = 0; const Rule& rule : rules()) {
    if (!std::ranges::contains(matching, number++) || (rule.form == Form::vague && kind != DatesOf::question)) continue;
    const size_t known = mentions.size();
    add_mentions(rule, text, today, rest, mentions);
    if (mentions.size() > known) matching = matching_rules(rest);
  }
  const auto is_vague = [](const Mention& mention) { return mention.form == Form::vague; };
  if (!std::ranges::all_of(mentions, is_vague)) std::erase_if(mentions, is_vague);
  std::ranges::sort(mentions, {}, &Mention::begin);
  return resolve_neighbours(std::move(mentions), text, today);
}

}  // namespace memoor::dates
