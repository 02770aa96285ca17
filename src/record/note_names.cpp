#include "record/note_names.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "support/bad_characters.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

std::string_view without_extension(std::string_view path) { return path.substr(0, path.rfind('.')); }

/// Logseq writes `%3A` for a character that a file name cannot have. Any other `%` stays.
std::string without_percent_escapes(std::string_view name) {
  static const RE2 escape("%(2[0-9A-F]|3[A-F]|40|5[B-F]|60|7[B-E])");
  std::string plain;
  while (!name.empty()) {
    if (int byte = 0; name.front() == '%' && RE2::Consume(&name, escape, RE2::Hex(&byte))) {
      plain += static_cast<char>(byte);
    } else {
      plain += name.front();
      name.remove_prefix(1);
    }
  }
  return plain;
}

/// The items of `a, [[b, c]], #d`.
std::vector<std::string> page_names_in(std::string_view value) {
  static const RE2 item(R"([\s,，]*(?:#?\[\[(.+?)\]\]|#([^\s,，]+)|([^,，#\[]+)))");
  std::vector<std::string> names;
  for (std::string link, tag, words; RE2::Consume(&value, item, &link, &tag, &words);) {
    if (const std::string name = link.append(tag).append(words); !trim(name).empty()) names.emplace_back(trim(name));
  }
  return names;
}

/// `二〇二五年三月十五日` as `2025年3月15日`.
std::string with_arabic_numerals(std::string_view text) {
  static const RE2 tens(R"((\d)十(\d))"), round_tens(R"((\d)十)"), teens(R"(十(\d))"), ten("十");
  if (!text.contains("月")) return std::string(text);
  constexpr std::u32string_view kDigits = U"〇一二三四五六七八九零";
  std::string plain;
  for (size_t offset = 0; offset < text.size();) {
    const char32_t character = next_char(text, offset);
    const size_t digit = kDigits.find(character);
    append_char(plain, digit == kDigits.npos ? character : static_cast<char32_t>(U'0' + digit % 10));
  }
  RE2::GlobalReplace(&plain, tens, R"(\1\2)");
  RE2::GlobalReplace(&plain, round_tens, R"(\10)");
  RE2::GlobalReplace(&plain, teens, R"(1\1)");
  RE2::GlobalReplace(&plain, ten, "10");
  return plain;
}

/// The day in a folded file name.
std::optional<Day> day_in_name(std::string_view name) {
  static const RE2 year_first(R"((?:^|\D)((?:19|20)\d\d) ?[-_. 年년] ?(\d\d?) ?[-_. 月월] ?(\d\d?)(?:\D|$))");
  // A Zettelkasten id goes on with the time.
  static const RE2 compact(
      R"((?:^|[^a-z\d])((?:19|20)\d\d)(\d\d)(\d\d)(?:t?[0-2]\d[0-5]\d(?:[0-5]\d)?)?(?:[^a-z\d]|$))");
  static const RE2 month_first(
      fmt(R"(\b({})[-_. ]+(\d\d?)(?:st|nd|rd|th)?[-_., ]+((?:19|20)\d\d)(?:\D|$))", kMonthPattern));
  static const RE2 day_first(
      fmt(R"((?:^|\D)(\d\d?)(?:st|nd|rd|th)?[-_. ]+({})[-_., ]+((?:19|20)\d\d)(?:\D|$))", kMonthPattern));
  static const RE2 year_and_name(fmt(R"((?:^|\D)((?:19|20)\d\d)[-_. ]({})[-_. ](\d\d?)(?:\D|$))", kMonthPattern));
  static const RE2 year_last(R"((?:^|\D)(\d\d?)[-_.](\d\d?)[-_.]((?:19|20)\d\d)(?:\D|$))");
  int year = 0, day = 0;
  std::string_view month;
  if (RE2::PartialMatch(name, year_first, &year, &month, &day) ||
      RE2::PartialMatch(name, compact, &year, &month, &day) ||
      RE2::PartialMatch(name, year_and_name, &year, &month, &day) ||
      RE2::PartialMatch(name, month_first, &month, &day, &year) ||
      RE2::PartialMatch(name, day_first, &day, &month, &year)) {
    return calendar_day(year, read_month(month), day);
  }
  int first = 0, second = 0;
  if (!RE2::PartialMatch(name, year_last, &first, &second, &year)) return std::nullopt;
  const auto one = calendar_day(year, first, second), other = calendar_day(year, second, first);
  return !one ? other : !other || one == other ? one : std::nullopt;
}

/// The day that a folded path names with the help of its folders, as `2025/03-march/05` and `2025/03-05` do.
std::optional<Day> day_in_folders(std::string_view path) {
  static const RE2 pattern(
      R"((?:^|/)((?:19|20)\d\d)年?(?:/[^/]+)??(?:/(\d\d?)[-_.月]|[-_./]?(\d\d?)(?:月|[-_ ][a-z]+)?/))"
      R"((\d\d?)[日号]?(?:[-_ ][^/\d][^/]*)?$)");
  int year = 0, day = 0;
  std::string in_name, in_folder;
  if (!RE2::PartialMatch(path, pattern, &year, &in_name, &in_folder, &day)) return std::nullopt;
  return calendar_day(year, read_month(in_name + in_folder), day);
}

/// The first day of a weekly or monthly note.
std::optional<Day> period_in_name(std::string_view name) {
  static const RE2 week(R"(((?:19|20)\d\d)(?:[-_ ]?w|年第)([0-5]?\d)周?)");
  static const RE2 month(R"(((?:19|20)\d\d)(?:[-_.](\d\d)|年(\d\d?)月))");
  int year = 0, number = 0;
  if (RE2::FullMatch(name, week, &year, &number)) {
    // 4 January is always in week 1.
    return calendar_day(year, 1, 4).transform([&](Day day) {
      return day - (std::chrono::weekday(day) - std::chrono::Monday) + std::chrono::weeks(number - 1);
    });
  }
  std::string numeric, chinese;
  if (!RE2::FullMatch(name, month, &year, &numeric, &chinese)) return std::nullopt;
  return calendar_day(year, read_month(numeric + chinese), 1);
}

}  // namespace

std::string id_of_path(std::string_view path) {
  std::string id;
  for (size_t valid = 0; (valid = valid_utf8_length(path)) < path.size(); path.remove_prefix(valid + 1)) {
    id += fmt("{}%{:02X}", path.substr(0, valid), static_cast<unsigned char>(path[valid]));
  }
  return id.append(path);
}

std::string title_of_path(std::string_view path) {
  static const RE2 namespace_mark("([^_])___([^_])");
  std::string title = repair_text(std::string(without_extension(path.substr(path.rfind('/') + 1))));
  if (title.contains("___")) RE2::GlobalReplace(&title, namespace_mark, R"(\1/\2)");
  return without_percent_escapes(title);
}

bool may_evade_rule(std::string_view path, const Policy& policy) {
  const auto may_match = [](const FolderRule& rule) {
    return rule.privacy >= Privacy::sensitive &&
           std::ranges::any_of(rule.path, [](unsigned char byte) { return byte >= 0x80; });
  };
  return !is_utf8(path) &&
         (std::ranges::any_of(policy.folders, may_match) || std::ranges::any_of(policy.kept_rules, may_match));
}

void read_page_properties(Record& record) {
  static const RE2 property(R"((?:- |  )?([^\s:]+)::(?: +([^\n]*))?(?:\n|$))");
  std::string_view rest = record.content;
  for (std::string_view key, value; RE2::Consume(&rest, property, &key, &value);) {
    const std::string name = ascii_lower(key);
    if (name == "title" && record.title.empty()) record.title = trim(value);
    if (name == "tags" && record.tags.empty()) record.tags = page_names_in(value);
    if (name == "alias" && record.aliases.empty()) record.aliases = page_names_in(value);
    // The next bullet starts a block, whose properties are not the page's.
    if (rest.starts_with('-')) break;
  }
}

std::optional<Timestamp> date_of_path(std::string_view path) {
  const std::string plain = with_arabic_numerals(fold(repair_text(std::string(without_extension(path)))));
  const std::string_view name = std::string_view(plain).substr(plain.rfind('/') + 1);
  return day_in_name(name)
      .or_else([&] { return day_in_folders(plain); })
      .or_else([&] { return period_in_name(name); })
      .transform([](Day day) { return Timestamp{start_of_day(day), true}; });
}

std::optional<Timestamp> date_of_note(const Record& record, std::string_view path) {
  const Json fields = other_fields_of(record);
  for (const std::string_view key : {"created", "created_at", "date"}) {
    for (auto field = fields.begin(); field != fields.end(); ++field) {
      if (ascii_lower(field.key()) != key) continue;
      if (const auto date = parse_timestamp(truncate(text_of(fields, field.key()), 100))) return date;
    }
  }
  return date_of_path(path);
}

}  // namespace memoor
