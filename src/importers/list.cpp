// Lists as chats write them and people paste them: an entry to a line, under headings, perhaps with dates.

#include <re2/re2.h>

#include "importers/import_job.hpp"
#include "support/text.hpp"
#include "text/code_fences.hpp"

namespace memoor::importers {
namespace {

constexpr size_t kMaxListMebibytes = 32;
constexpr size_t kMaxHeadingBytes = 80;

struct ListLine {
  std::string_view text;
  bool has_bullet = false;
  /// The number of the latest numbered entry.
  int count = 0;
  /// Whether the line starts with a date in brackets, or with `[unknown]`.
  bool has_date_label = false;
  std::string date;
};

/// `count` is the number of the previous entry. A much larger number, such as a year, is part of the text.
ListLine read_line(std::string_view typed, int count) {
  constexpr int kLargestStep = 20;
  static const RE2 number(R"([\s\pZ]*(\d{1,6}))");
  static const RE2 bullet(
      R"([\s\pZ]*(?:[-*+](?:[\s\pZ]+|$)|[•·●]|\d{1,6}(?:[.)][\s\pZ]+|[、）])|[(（]\d\d?[)）])[\s\pZ]*)");
  static const RE2 bracketed(R"([\[【]([^\[\]【】]{1,60})[\]】][\s\pZ]*(?:[-–—.:：](?:[\s\pZ]+|$)|[—：])?)");
  static const RE2 undated(R"((?i)\s*(?:unknown(?: date)?|date unknown|no date|undated|未知|日期未知)\s*)");
  static const RE2 ambiguous_date(R"(\s*\d\d?[-/.]\d\d?[-/.]\d{2,4}\b.*)");
  std::string_view rest = trim(typed);
  ListLine line{.has_bullet = RE2::Consume(&rest, bullet), .count = count};
  if (std::string_view start = trim(typed);
      line.has_bullet && RE2::Consume(&start, number, &line.count) && line.count > count + kLargestStep) {
    line.count = count;
    rest = trim(typed);
  }
  line.text = rest;
  if (std::string label; RE2::Consume(&rest, bracketed, &label) && !rest.starts_with('(')) {
    if (parse_timestamp(label) || RE2::FullMatch(label, ambiguous_date)) line.date = label;
    line.has_date_label = !line.date.empty() || RE2::FullMatch(label, undated);
    if (line.has_date_label) line.text = rest;
  }
  return line;
}

/// `next` is the next line that is not blank.
std::optional<std::string> heading_of(const ListLine& line, const ListLine& next) {
  static const RE2 marked(R"(#{1,6}\s+(.*?)[\s#]*|(?:\*\*|__)([^*_]+?)[:：]?(?:\*\*|__)[:：]?)");
  static const RE2 with_colon(R"((.+?)\s*[:：])");
  // A line without Markdown or a colon is a heading only if it is a short label. A sentence is a fact.
  static const RE2 label(R"(\p{Han}{1,5}|[^\s\p{Han}]+(?:\s+[^\s\p{Han}]+){0,2})");
  static const RE2 sentence(R"([.!?。！？]$|^(?:I|We)\b|^我[^的]|\b(?:is|are|has)\b)");
  if (line.has_bullet || line.has_date_label || next.text.empty()) return std::nullopt;
  std::string first, second;
  if (RE2::FullMatch(line.text, marked, &first, &second)) return first + second;
  if (line.text.size() > kMaxHeadingBytes) return std::nullopt;
  if (RE2::FullMatch(line.text, with_colon, &first)) return first;
  const bool is_label = RE2::FullMatch(line.text, label) && !RE2::PartialMatch(line.text, sentence);
  if (is_label && (next.has_date_label || next.has_bullet)) return std::string(line.text);
  return std::nullopt;
}

/// A blank line, a rule (also that of a table), or a code fence. Chats often put the whole list in a code block, so its
/// lines are read too.
bool is_decoration(std::string_view line) {
  static const RE2 rule(R"(\s*(?:[-*_=]{3,}|[-:| ]*\|[-:| ]*)?\s*)"), language(R"(\w*)");
  const auto fence = read_fence(trim(line));
  return fence ? RE2::FullMatch(fence->info, language) : RE2::FullMatch(line, rule);
}

size_t indent_of(std::string_view line) { return line.find_first_not_of(" \t"); }

}  // namespace

Result<> each_list_item(std::string_view text, const Json& base, const ListItemVisitor& visit) {
  static const RE2 preferences(R"((?i)\b(?:preferences?|instructions?)\b|偏好|指令)");
  static const RE2 privacy(R"((?i)(?:private|sensitive|confidential)(?: \w+)?|(?:私密|隐私|保密|敏感)(?:信息|内容)?)");
  if (text.empty()) return {};
  const auto lines = split_lines(text);
  const auto next_content_line = [&](size_t from) {
    while (from < lines.size() && is_decoration(lines[from])) ++from;
    return from;
  };
  std::string section;
  int count = 0;
  for (size_t at = next_content_line(0); at < lines.size(); at = next_content_line(at + 1)) {
    const size_t first = at, next = next_content_line(at + 1);
    const ListLine line = read_line(lines[at], count);
    count = line.count;
    if (const auto heading = heading_of(line, next < lines.size() ? read_line(lines[next], count) : ListLine())) {
      section = title_of(*heading);
      if (is_utf8(section)) continue;
      section.clear();
    }
    std::string content(line.text);
    // Indented lines belong to the entry above them.
    while ((line.has_bullet || line.has_date_label) && at + 1 < lines.size() && !is_blank(lines[at + 1]) &&
           indent_of(lines[at + 1]) > indent_of(lines[first]) + (lines[at + 1].starts_with('\t') ? 0 : 1)) {
      content.append("\n").append(lines[++at].substr(indent_of(lines[first])));
    }
    if (trim(content).empty() && !line.has_date_label) continue;
    if (!is_utf8(content)) {
      TRY(visit(first + 1, fail(Code::invalid_request, msg("import.line_not_utf8", "The line is not UTF-8."),
                                msg("import.save_file_as_utf8", "Save the file as UTF-8."))));
      continue;
    }
    if (!line.date.empty() && !parse_timestamp(line.date)) {
      TRY(visit(
          first + 1,
          fail(Code::invalid_request,
               msg("import.ambiguous_date", "The date {} does not start with its year.", quote(line.date)),
               msg("import.write_year_first", "Write it as 2026-09-11, so that day and month cannot be swapped."))));
      continue;
    }
    Json memory = base;
    memory["content"] = content;
    set_if_present(memory, "title", section);
    set_if_present(memory, "recorded_at", line.date);
    if (RE2::PartialMatch(section, preferences)) memory["kind"] = "preference";
    if (RE2::FullMatch(section, privacy)) memory["privacy"] = "sensitive";
    TRY(visit(first + 1, std::move(memory)));
  }
  return {};
}

Result<> import_list(ImportJob& job, const std::string& where, std::string_view text, const Json& base) {
  return each_list_item(text, base, [&](size_t line, Result<Json> memory) {
    const std::string location = where + std::to_string(line);
    return memory ? job.add(location, *std::move(memory)) : job.skip(location, memory.error());
  });
}

Result<> read_list(ImportJob& job, const Files& files) {
  for (const File* file : files) {
    const auto text = TRY(job.text(*file, kMaxListMebibytes));
    if (!text) continue;
    TRY(import_list(job, file->name + ":", *text, job.memory("")));
  }
  return {};
}

}  // namespace memoor::importers
