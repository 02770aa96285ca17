#include "importers/instruction_splitter.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "record/record.hpp"
#include "support/text.hpp"
#include "text/code_fences.hpp"
#include "text/lines.hpp"

namespace memoor::importers {
namespace {

/// A rule, as against a fact about the project. Code does not count.
bool is_preference(std::string_view text) {
  static const RE2 rule(
      R"((?im)^\W*(?:use|prefer|avoid|do|don['’]?t|keep|write|run|answer|reply|respond|be|make|follow|ask|add|name|no)\b|)"
      R"(\b(?:always|never|must|should|do not|don['’]?t|prefers?|i like|i want)\b|)"
      R"(必须|不要|不得|不准|禁止|务必|一律|统一|优先|始终|永远|^请|应该|应当|避免|喜欢|偏好|都[走用要]|(?:^|[^给作应调费信])用[^的户于途来例])");
  return RE2::PartialMatch(text.substr(0, text.find("```")), rule);
}

/// Whether a heading turns the meaning of what is under it.
bool is_negative(std::string_view heading) {
  static const RE2 negative(
      R"((?i)\b(?:don['’]?ts?|do not|never|avoid|not to|forbidden|prohibited|banned|anti-?patterns?|)"
      R"(deprecated|bad)\b|禁止|严禁|不要|不得|不准|避免|反例|❌|🚫)");
  static const RE2 both(R"((?i)\bdo['’]?s\b)");
  return RE2::PartialMatch(heading, negative) && !RE2::PartialMatch(heading, both);
}

/// The value of a key of the front matter, at any depth. Cursor's rules have headers that are not valid YAML.
std::string header_value(std::span<const std::string_view> header, std::string_view key) {
  static const RE2 pair(R"(\s*(\w+):\s*["']?(.*?)["']?\s*)");
  for (const std::string_view line : header) {
    if (std::string name, value; RE2::FullMatch(line, pair, &name, &value) && name == key) return value;
  }
  return "";
}

class InstructionSplitter {
 public:
  InstructionSplitter(std::span<const std::string_view> lines, size_t first_line)
      : lines_(lines), first_line_(first_line) {}

  std::vector<SplitNote> split() && {
    static const RE2 heading(R"(\s{0,3}(#{1,6})\s+(.*?)[\s#]*)"),
        bold_heading(R"(\*\*([^*]{1,60}?)[:：]?\*\*[:：]?\s*)");
    static const RE2 underline(R"((?:=+|-{3,})\s*)");
    for (at_ = 0; at_ < lines_.size();) {
      const std::string_view line = lines_[at_];
      if (std::string marks, title; fenced_[at_] && !is_blank(line)) {
        add_block(at_, "");
      } else if (RE2::FullMatch(line, heading, &marks, &title) || RE2::FullMatch(line, bold_heading, &title)) {
        set_heading(marks.empty() ? kDeepest : marks.size(), title, 1);
      } else if (is_blank(line) || is_noise(line)) {
        ++at_;
      } else if (is_table_at(at_)) {
        add_table();
      } else if (!is_item(line) && at_ + 1 < lines_.size() && RE2::FullMatch(lines_[at_ + 1], underline)) {
        set_heading(lines_[at_ + 1].starts_with('=') ? 1 : 2, trim(line), 2);
      } else if (is_label_at(at_)) {
        set_heading(kDeepest, trim(line), 1);
      } else {
        is_item(line) ? add_item() : add_paragraph();
      }
    }
    return std::move(notes_);
  }

 private:
  static constexpr size_t kDeepest = 7;
  /// A list of words, or of steps, stays together if it is at most this long.
  static constexpr size_t kMaxWholeListBytes = 700, kMaxWordItemBytes = 25;
  static constexpr size_t kMaxTitleBytes = 400;

  static const RE2& item_mark() {
    static const RE2 mark(R"(^\s{0,3}(?:[-*+]\s+(?:\[[ xX]\]\s+)?|\d{1,3}(?:[.)]\s+|、)|[一二三四五六七八九十]+、))");
    return mark;
  }
  static bool is_item(std::string_view line) { return RE2::PartialMatch(line, item_mark()); }

  /// A blank line, a rule, an import of another file, links alone, or a stock line that tells nothing.
  static bool is_noise(std::string_view line) {
    static const RE2 noise(
        R"((?i)\s*(?:[-*_=\s]*|@\S+|(?:[-*] )?(?:\[?!?\[[^\]]*\]\([^)]*\)(?:\]\([^)]*\))?\s*)+|</?\w+>|)"
        R"(This file provides guidance to .*|You are an? (?:expert|senior|helpful)[^.]*(?:\.\w+[^.]*)*\.?|)"
        R"(\W*(?:todo|tbd|wip)\W*|\W*(?:last updated|最后更新).{0,40}|see (?:above|below)\b.{0,20})\s*)");
    return RE2::FullMatch(line, noise);
  }

  /// A few plain words straight above a list.
  bool is_label_at(size_t at) const {
    static const RE2 label(R"(\s*(?:\p{Han}{1,8}|[\pL&/-]+(?: [\pL&/-]+){0,3})\s*)");
    return at + 1 < lines_.size() && is_item(lines_[at + 1]) && !is_item(lines_[at]) &&
           RE2::FullMatch(lines_[at], label);
  }

  bool is_table_at(size_t at) const {
    static const RE2 rule(R"(\s*\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)*\|?\s*)");
    return at + 1 < lines_.size() && lines_[at + 1].contains('|') && RE2::FullMatch(lines_[at + 1], rule);
  }

  void set_heading(size_t level, std::string_view title, size_t lines) {
    headings_.erase(headings_.lower_bound(level), headings_.end());
    // The file's own name says nothing.
    if (!ascii_lower(title).ends_with(".md")) headings_[level] = title;
    section_start_ = notes_.size();
    lead_.clear();
    at_ += lines;
  }

  void add(size_t at, std::string content) {
    std::vector<std::string> trail;
    for (const auto& [level, title] : headings_) {
      if (level > 1 || headings_.size() == 1) trail.push_back(title);
    }
    const bool is_forbidden = !trail.empty() && is_negative(trail.back());
    if (is_forbidden && !is_negative(truncate(content, kMaxWordItemBytes)))
      content = fmt("{}: {}", trail.back(), trim(content));
    Json memory = {{"content", trim(content)},
                   {"kind", is_forbidden || is_preference(content) ? "preference" : "fact"}};
    const std::string title = join(std::span(trail).last(std::min<size_t>(2, trail.size())), ": ");
    if (!title.empty()) memory["title"] = replace_chars(std::string(truncate(title, kMaxTitleBytes)), U"\t", U" ");
    notes_.push_back({first_line_ + at, std::move(memory)});
  }

  /// Words that lean on what came before them join the last note, as the good half of an example joins the bad one.
  static bool is_dependent(std::string_view text) {
    static const RE2 dependent(
        R"(^\W*(?:(?:It|That|They|These|Otherwise|But|So|Instead)\b|This (?:is|means|keeps|makes|avoids)\b|)"
        R"((?:Good|Correct|Right|Better)\W*(?:\n|$)|它|但|否则|这样|因为|正例))");
    return RE2::PartialMatch(text, dependent);
  }

  size_t next_filled(size_t at) const {
    while (at < lines_.size() && is_blank(lines_[at])) ++at;
    return at;
  }

  /// Adds the text with the code blocks that follow it.
  void add_block(size_t start, std::string text, bool may_join = false) {
    for (size_t next = next_filled(at_); next < lines_.size() && fenced_[next]; next = next_filled(at_)) {
      for (at_ = next; at_ < lines_.size() && fenced_[at_]; ++at_) text.append("\n").append(lines_[at_]);
    }
    if (!may_join || notes_.size() == section_start_ || !is_dependent(text)) return add(start, std::move(text));
    Json& content = notes_.back().memory["content"];
    content = fmt("{}\n{}", content.get<std::string>(), trim(text));
  }

  /// Whether the line goes on with the paragraph or item before it.
  bool continues(size_t at) const {
    return at < lines_.size() && !fenced_[at] && !is_noise(lines_[at]) && !is_item(lines_[at]) &&
           !lines_[at].starts_with('#') && !is_table_at(at);
  }

  /// The line after the item that starts at `at`, with all that is indented under it.
  size_t end_of_item(size_t at) const {
    const size_t indent = lines_[at].find_first_not_of(' ');
    for (size_t end = at + 1;;) {
      const size_t next = next_filled(end);
      const bool is_nested =
          next < lines_.size() && (lines_[next].starts_with('\t') || lines_[next].find_first_not_of(' ') > indent + 1);
      if (!is_nested && !continues(end)) return end;
      end = next + 1;
    }
  }

  std::string text_between(size_t begin, size_t end) const { return join(lines_.subspan(begin, end - begin), "\n"); }

  void add_item() {
    const size_t start = at_;
    size_t end = start, items = 0;
    for (size_t next = start; next < lines_.size() && is_item(lines_[next]); next = next_filled(end), ++items)
      end = end_of_item(next);
    const std::string list = text_between(start, end);
    const std::string lead = std::exchange(lead_, {});
    const bool are_steps = is_digit(trim(list).front()) && !is_preference(lead.empty() ? list : lead);
    const bool are_words = list.size() <= items * kMaxWordItemBytes && !is_preference(list);
    if (items > 1 && list.size() <= kMaxWholeListBytes && (are_steps || are_words)) {
      at_ = end;
      return add(start, lead + "\n" + list);
    }
    for (size_t item = start; item < end; item = next_filled(at_)) {
      at_ = end_of_item(item);
      std::string text = text_between(item, at_);
      RE2::Replace(&text, item_mark(), "");
      // `Never:` turns the meaning of each item under it.
      if (!is_noise(text)) add_block(item, fmt("{} {}", lead, text));
    }
  }

  void add_paragraph() {
    static const RE2 line_end(R"([.!?。！？]\W*$)"), lead(R"([:：]\**$)");
    const size_t start = at_;
    std::string text(lines_[at_++]);
    // Many files have a rule to a line, with no bullets. Others wrap a sentence over lines.
    const auto is_wrapped = [&] {
      constexpr size_t kShortestWrappedLine = 60;
      static const RE2 new_sentence(R"(^\W*[\p{Lu}\p{Han}])");
      const bool has_ended =
          RE2::PartialMatch(lines_[at_ - 1], line_end) || lines_[at_ - 1].size() < kShortestWrappedLine;
      return !has_ended || !RE2::PartialMatch(lines_[at_], new_sentence) || is_dependent(lines_[at_]) ||
             RE2::PartialMatch(trim(lines_[at_ - 1]), lead);
    };
    while (continues(at_) && is_wrapped()) text.append("\n").append(lines_[at_++]);
    const size_t next = next_filled(at_);
    if (next < lines_.size() && !fenced_[next] && RE2::PartialMatch(trim(text), lead) &&
        (is_item(lines_[next]) || is_table_at(next))) {
      lead_ = trim(text);
    } else {
      add_block(start, std::move(text), true);
    }
  }

  static std::vector<std::string> cells_of(std::string_view row) {
    static const RE2 cell(R"(((?:\\.|`[^`]*`|[^|])*)\|?)");
    row = trim(row);
    if (row.starts_with('|')) row.remove_prefix(1);
    std::vector<std::string> cells;
    for (std::string_view text; !row.empty() && RE2::Consume(&row, cell, &text);) cells.emplace_back(trim(text));
    return cells;
  }

  void add_table() {
    const std::vector<std::string> names = cells_of(lines_[at_]);
    const std::string lead = std::exchange(lead_, {});
    for (at_ += 2; at_ < lines_.size() && !fenced_[at_] && lines_[at_].contains('|'); ++at_) {
      std::vector<std::string> cells = cells_of(lines_[at_]);
      for (size_t at = 0; at < std::min(cells.size(), names.size()); ++at) {
        if (!cells[at].empty() && !names[at].empty()) cells[at] = fmt("{}: {}", names[at], cells[at]);
      }
      std::erase(cells, "");
      if (!cells.empty()) add(at_, fmt("{} {}", lead, join(cells, "; ")));
    }
  }

  const std::span<const std::string_view> lines_;
  const std::vector<bool> fenced_ = fenced_lines(lines_, UnclosedFence::code);
  const size_t first_line_;
  size_t at_ = 0;
  /// How many notes there were at the last heading.
  size_t section_start_ = 0;
  std::map<size_t, std::string> headings_;
  /// A line that ends in a colon, for the list or table after it.
  std::string lead_;
  std::vector<SplitNote> notes_;
};

/// For a rule of Cursor's that applies only to some files.
void limit_to_files(std::span<SplitNote> notes, const std::string& globs) {
  static const RE2 in_package(R"(((?:packages|apps|services|libs|crates)/[\w.-]+)/[^,]*)");
  if (globs.empty() || globs == "[]") return;
  for (SplitNote& note : notes) {
    const std::string content = text_of(note.memory, "content");
    note.memory["content"] = fmt("{}{}(For {}.)", content, content.contains('\n') ? '\n' : ' ', globs);
    if (std::string package; RE2::FullMatch(globs, in_package, &package)) note.memory["project_package"] = package;
  }
}

/// Blanks comments and Memoor's own text, and keeps the lines' numbers.
std::string without_asides(std::string text) {
  static const RE2 aside(
      R"((?s)(<!--.*?-->|<memoor-notes>.*?</memoor-notes>|)"
      R"((?m:^- [^\n]*(?:`memoor context`|Memoor(?:'s| 的) `search`|`remember`[^\n]*`change`)[^\n]*)))");
  for (std::string_view rest = text, found; RE2::FindAndConsume(&rest, aside, &found);) {
    const auto begin = text.begin() + (found.data() - text.data());
    std::replace_if(begin, begin + std::ssize(found), [](char byte) { return byte != '\n'; }, ' ');
  }
  return text;
}

}  // namespace

std::vector<SplitNote> split_instructions(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::string clean = without_asides(with_line_ends(text, "\n"));
  // Keyboards and web pages put no-break and wide spaces after the mark of a heading or an item.
  static const RE2 odd_space(R"((?m)^([ \t]*(?:#+|[-*+]|\d+[.)]))\p{Zs})");
  RE2::GlobalReplace(&clean, odd_space, R"(\1 )");
  const std::vector<std::string_view> lines = split(clean, '\n');
  if (lines.empty()) return {};
  std::span<const std::string_view> header, body = lines;
  const auto header_end = std::ranges::find(lines | std::views::drop(1), "---", trim);
  if (trim(lines.front()) == "---" && header_end != lines.end()) {
    header = {lines.begin(), header_end};
    body = {header_end + 1, lines.end()};
  }
  const size_t first_line = lines.size() - body.size() + 1;
  const std::string type = header_value(header, "type");
  if (!std::ranges::contains(std::array{"user", "feedback", "project", "reference"}, type)) {
    std::vector<SplitNote> notes = InstructionSplitter(body, first_line).split();
    if (header_value(header, "alwaysApply") != "true") limit_to_files(notes, header_value(header, "globs"));
    return notes;
  }
  const std::string content(trim(join(body, "\n")));
  Json memory = {{"content", content.empty() ? header_value(header, "description") : content},
                 {"kind", type == "feedback" || (type == "user" && is_preference(content)) ? "preference" : "fact"}};
  if (type == "user") memory["scope"] = kUserScope;
  if (const std::string time = header_value(header, "modified"); parse_timestamp(time)) memory["recorded_at"] = time;
  return {{first_line, std::move(memory)}};
}

}  // namespace memoor::importers
