#include <charconv>
#include <cstdint>

#include "text/wording/term.hpp"

namespace memoor::wording {
namespace {

/// -1 unless the text is a small whole number.
int whole_number(std::string_view text) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? value : -1;
}

bool is_bare_number(const Term& term) { return term.type == TermType::number && term.scale == Scale::none; }

bool is_between(const Term& term, int min, int max) {
  const int value = term.type == TermType::number ? whole_number(term.key) : -1;
  return value >= min && value <= max;
}

Term time_term(std::string key, Scale scale) { return {.type = TermType::time, .key = std::move(key), .scale = scale}; }

/// Converts to a smaller unit where that is exact, so that `2 weeks` equals `14 days`.
std::string quantity(const std::string& digits, const std::string& unit) {
  const int64_t count = whole_number(digits);
  if (count > 0 && unit == "week") return std::to_string(count * 7) + " day";
  if (count > 0 && unit == "year") return std::to_string(count * 12) + " month";
  if (count > 0 && unit == "hour") return std::to_string(count * 3600) + " second";
  if (count > 0 && unit == "minute") return std::to_string(count * 60) + " second";
  return digits + " " + unit;
}

/// Joins a number with the term after it, if that belongs to it.
bool extend_number(Term& number, const Term& next) {
  const std::string& key = next.key;
  const int zeros = key == "百" || next.written == "hundred"    ? 2
                    : key == "千" || next.written == "thousand" ? 3
                    : key == "万"                               ? 4
                                                                : 0;
  if (zeros > 0 && whole_number(number.key) > 0) {
    number.key.append(zeros, '0');
  } else if (key == "月" && is_between(number, 1, 12)) {
    number = month_term(whole_number(number.key));
  } else if ((key == "日" || key == "号") && is_between(number, 1, 31)) {
    number = time_term(std::to_string(whole_number(number.key)), Scale::day);
  } else if (key == "year" && next.chinese && is_between(number, 1900, 2200)) {
    number = time_term(number.key, Scale::year);
  } else if ((key == "点" || key == "o'clock") && is_between(number, 0, 24)) {
    number = time_term(number.key + ":00", Scale::clock);
    number.chinese = next.chinese;
  } else if (next.type == TermType::unit) {
    number.key = quantity(number.key, key);
    number.scale = next.scale;
  } else {
    return false;
  }
  return true;
}

/// Puts a time of day on the 24-hour clock, or marks it as before noon. Hours around noon and midnight are left alone.
bool set_half_of_day(Term& clock, std::string_view part) {
  const size_t colon = clock.key.find(':');
  const int hour = whole_number(std::string_view(clock.key).substr(0, colon));
  if (hour < 1 || hour > 11 || clock.key.ends_with("am")) return false;
  const std::string minutes = colon == std::string::npos ? ":00" : clock.key.substr(colon);
  if (part == "a.m" || part == "morning" || part == "凌晨") {
    clock = time_term(std::to_string(hour) + minutes + "am", Scale::clock);
  } else if (part == "pm" || part == "afternoon" || ((part == "evening" || part == "night") && hour >= 6)) {
    clock = time_term(std::to_string(hour + 12) + minutes, Scale::clock);
  } else {
    return false;
  }
  return true;
}

/// Joins `next` into `last` where the two are one value.
bool join_pair(Term& last, const Term& next) {
  if (is_bare_number(last) && extend_number(last, next)) return true;
  const bool is_am_pm = next.written == "am" || next.key == "a.m" || next.key == "pm";
  if (is_am_pm && (is_bare_number(last) || last.scale == Scale::clock)) {
    return set_half_of_day(last, next.key == "pm" ? "pm" : "a.m");
  }
  if (last.scale == Scale::clock && last.key.ends_with(":00") && (next.key == "半" || next.key == "钟")) {
    if (next.key == "半") last.key.replace(last.key.size() - 2, 2, "30");
    return true;
  }
  if (last.scale == Scale::clock && last.key.ends_with(":00") && is_bare_number(next) && is_between(next, 10, 59) &&
      last.chinese) {
    last.key.replace(last.key.size() - 2, 2, next.key);
    return true;
  }
  if (last.scale == Scale::clock && next.key == "分") return true;
  if (last.key == "every" && next.type == TermType::unit && next.scale == Scale::duration) {
    last = time_term("every " + next.key, Scale::period);
    return true;
  }
  if (last.key == "every" && next.scale == Scale::weekday) {
    last = time_term("every " + next.key, Scale::weekday);
    return true;
  }
  if (last.key == "第" && is_bare_number(next)) {
    last = next;
    last.scale = Scale::ordinal;
    return true;
  }
  return false;
}

/// Drops the articles, except where they have a meaning: `a` means `every` in `twice a week` and `1` in `in a week`,
/// and is a name in `plan a`. `this` is kept in `this week`.
void resolve_articles(Terms& terms) {
  bool has_number = false;
  for (size_t i = 0; i < terms.size(); ++i) {
    Term& term = terms[i];
    has_number = has_number || term.type == TermType::number;
    if (term.type != TermType::article) continue;
    if (i + 1 == terms.size() || terms[i + 1].type == TermType::pause ||
        (term.key == "this" && terms[i + 1].type != TermType::word)) {
      term.type = TermType::word;
    } else if (term.key == "a" && terms[i + 1].type == TermType::unit && terms[i + 1].key != "second") {
      const bool is_rate = has_number && terms[i - 1].type != TermType::preposition;
      term = is_rate ? Term{.type = TermType::qualifier, .key = "every"} : Term{.type = TermType::number, .key = "1"};
    } else if (term.key == "a" && i > 0 && terms[i - 1].connector == Connector::of) {
      terms[i - 1].connector = Connector::be;  // Tom's a doctor.
    }
  }
  std::erase_if(terms, [](const Term& term) { return term.type == TermType::article; });
}

/// Reads the numbers around a month's name as its day and year.
void mark_days_and_years(Terms& terms) {
  const auto make_day = [&](size_t i) {
    const bool fits = i < terms.size() && is_between(terms[i], 1, 31);
    if (fits) terms[i] = time_term(std::to_string(whole_number(terms[i].key)), Scale::day);
    return fits;
  };
  for (size_t i = 0; i < terms.size(); ++i) {
    if (terms[i].scale != Scale::month && terms[i].key != "every month") continue;
    if (i > 1 && terms[i - 1].key == "of" && make_day(i - 2)) terms[i - 1].type = TermType::filler;
    if (terms[i].scale != Scale::month) continue;
    size_t year = i + 1;
    if (make_day(i + 1)) {
      ++year;
    } else if (i > 0) {
      make_day(i - 1);
    }
    const size_t comma = year;
    if (year < terms.size() && terms[year].type == TermType::pause) ++year;
    if (year < terms.size() && is_between(terms[year], 1900, 2200)) {
      terms[comma].type = TermType::filler;
      terms[year] = time_term(terms[year].key, Scale::year);
    }
  }
}

/// Joins each clock time with the part of the day next to it.
void resolve_clock_times(Terms& terms) {
  for (size_t i = 0; i < terms.size(); ++i) {
    if (terms[i].scale != Scale::clock) continue;
    terms[i].type = TermType::time;
    if (i > 0 && terms[i - 1].scale == Scale::day_part && set_half_of_day(terms[i], terms[i - 1].key)) {
      terms[i - 1].type = TermType::filler;
    } else if (i + 2 < terms.size() && terms[i + 1].type == TermType::preposition &&
               set_half_of_day(terms[i], terms[i + 2].key)) {
      terms[i + 1].type = terms[i + 2].type = TermType::filler;
    } else if (terms[i].key.starts_with('0')) {
      set_half_of_day(terms[i], "a.m");
    }
  }
}

}  // namespace

Terms join_values(Terms terms) {
  resolve_articles(terms);
  Terms joined;
  joined.reserve(terms.size());
  for (Term& term : terms) {
    if (term.type == TermType::time && term.form == WordForm::s) term = time_term("every " + term.key, term.scale);
    if (joined.empty() || !join_pair(joined.back(), term)) joined.push_back(std::move(term));
  }
  mark_days_and_years(joined);
  resolve_clock_times(joined);
  std::erase_if(joined, [](const Term& term) { return term.type == TermType::filler; });
  for (Term& term : joined) {
    if (term.scale == Scale::ordinal) term.key += "th";
    if (term.scale == Scale::day) term.key += " of month";
  }
  return joined;
}

}  // namespace memoor::wording
