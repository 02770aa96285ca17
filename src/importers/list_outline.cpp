#include "importers/list_outline.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <optional>
#include <span>

#include "support/text.hpp"

namespace memoor::importers {
namespace {

using ListLines = std::span<const ListLine>;

constexpr size_t kMaxHeadingBytes = 80;
/// The depths of headings that have no `#`. A heading ends those before it that are as deep or deeper.
constexpr size_t kBoldDepth = 7, kLabelDepth = 8;

struct ListHeading {
  std::string text;
  size_t depth = kLabelDepth;
};

bool is_sentence(std::string_view text) {
  static const RE2 sentence(R"([.!?。！？]$|^(?:I|We)\b|^我[^的]|\b(?:is|are|has)\b)");
  return RE2::PartialMatch(text, sentence);
}

/// A few words that are no sentence. Many facts are written like that too.
bool is_short_label(std::string_view text) {
  static const RE2 label(R"(\p{Han}{1,5}|[^\s\p{Han}]+(?:\s+[^\s\p{Han}]+){0,2})");
  return text.size() <= kMaxHeadingBytes && RE2::FullMatch(text, label) && !is_sentence(text);
}

/// The names by which chats and people group what is known of someone. None of them states a fact.
bool names_topic(std::string_view text) {
  static const RE2 english(
      R"((?i)(?:(?:my|your|about|me|you|user|personal|general|basic|other|current|ongoing|key|and|&|/|)"
      R"(instructions?|identity|career|projects?|preferences?|profile|background|context|info(?:rmation)?|details|)"
      R"(facts|notes|memories|work|education|family|home|people|friends|relationships|pets|health|medical|)"
      R"(medications?|allergies|diet|food|money|finances?|travel|hobbies|interests|goals|plans|habits|skills|tools|)"
      R"(languages|communication|style|misc(?:ellaneous)?|private|sensitive|confidential)(?:,?\s+|$))+)");
  static const RE2 chinese(
      "(?:我的|你的|关于[我你]|用户|个人|基本|其他|[与和及、/]|指令|身份|职业|项目|偏好|喜好|背景|信息|资料|情况|内容|"
      "记忆|工作|教育|学习|家人|家庭|朋友|宠物|健康|用药|饮食|财务|旅行|兴趣|爱好|目标|计划|生活|习惯|技能|工具|沟通|"
      "风格|私密|隐私|保密|敏感)+");
  return RE2::FullMatch(text, english) || RE2::FullMatch(text, chinese);
}

/// What a chat says before and after the list that it was asked for.
bool is_chat_remark(ListLines lines, size_t at) {
  static const RE2 opening(
      R"((?i)(?:(?:sure|of course|certainly|okay|based on)\b.*)?(?:here(?:['’]s| is| are)|below (?:is|are))\b.*)"
      R"(\b(?:remember|memor|know|stored|saved).*:|.*(?:以下|下面|这)是.*(?:记|了解|保存).*[:：])");
  static const RE2 closing(
      R"((?i)(?:let me know if|would you like me to|if you(?:['’]d| would)? (?:like|want))\b.*)"
      R"(\b(?:update|forget|remove|delete|change|correct)\b.*|如果?你?.*(?:更新|修改|删除|忘记|补充|调整).*告诉我.{0,3})");
  if (lines[at].is_marked() || lines.size() == 1) return false;
  return (at == 0 && RE2::FullMatch(lines[at].text, opening)) ||
         (at + 1 == lines.size() && (lines[at].starts_block || lines[at - 1].is_marked()) &&
          RE2::FullMatch(lines[at].text, closing));
}

/// A heading that says so itself, with `#`, bold or italic type, Chinese brackets or a colon.
std::optional<ListHeading> written_heading(std::string_view text) {
  static const RE2 hashed(R"((#{1,6})\s+(?:\*\*)?(.*?)[:：]?(?:\*\*)?(?:\s+#+)?)");
  static const RE2 bold(R"((?:\*\*|__)([^*_]*?[^*_.!。！])[:：]?(?:\*\*|__)[:：]?)"), with_colon(R"((.+?)\s*[:：])");
  static const RE2 set_off(R"([*【]([^*【】]+?)[:：]?[*】][:：]?)"), colon("[:：]");
  std::string hashes, words;
  if (RE2::FullMatch(text, hashed, &hashes, &words)) return ListHeading{words, hashes.size()};
  if (RE2::FullMatch(text, bold, &words) || RE2::FullMatch(text, set_off, &words)) {
    // People also stress a fact that way.
    if (is_sentence(words) && !RE2::PartialMatch(text, colon)) return std::nullopt;
    return ListHeading{words, kBoldDepth};
  }
  if (text.size() <= kMaxHeadingBytes && RE2::FullMatch(text, with_colon, &words)) return ListHeading{words};
  return std::nullopt;
}

/// Whether the whole list is in blocks, each of a label and several bullets. Its labels are then headings.
bool is_in_labelled_blocks(ListLines lines) {
  size_t labels = 0;
  for (size_t at = 0; at < lines.size(); ++at) {
    const ListLine& line = lines[at];
    if (line.is_marked() || line.indent() > 0 || written_heading(line.text) || is_chat_remark(lines, at)) continue;
    const bool leads = at + 2 < lines.size() && !lines[at + 1].marker.empty() && !lines[at + 2].marker.empty();
    if (!leads || !line.starts_block || !is_short_label(line.text)) return false;
    ++labels;
  }
  return labels > 1;
}

/// Whether the same bullet stands under two labels. The labels then tell them apart, and so are headings.
bool repeats_under_labels(ListLines lines) {
  std::map<std::string_view, std::string_view> label_of_bullet;
  std::string_view label;
  for (const ListLine& line : lines) {
    if (line.marker.empty()) {
      label = is_short_label(line.text) ? line.text : "";
    } else if (!label.empty() && label_of_bullet.try_emplace(line.text, label).first->second != label) {
      return true;
    }
  }
  return false;
}

class Outliner {
 public:
  explicit Outliner(ListLines lines)
      : lines_(lines), has_labelled_blocks_(is_in_labelled_blocks(lines) || repeats_under_labels(lines)) {}

  std::vector<ListEntry> run() && {
    for (size_t at = 0; at < lines_.size(); ++at) {
      if (is_chat_remark(lines_, at)) {
        entries_.push_back({lines_[at], ListEntry::Role::chat_remark});
        note_possible_heading(at);
      } else if (auto heading = heading_at(at)) {
        close_sections(heading->depth);
        sections_.push_back({*std::move(heading), &lines_[at]});
        note_possible_heading(at);
      } else {
        at = add_memory(at);
      }
    }
    close_sections(0);
    std::ranges::stable_sort(entries_, {}, [](const ListEntry& entry) { return entry.line.number; });
    return std::move(entries_);
  }

 private:
  struct Section {
    ListHeading heading;
    const ListLine* line = nullptr;
    /// Its first entry, once it has one.
    const ListLine* first = nullptr;
  };

  const ListLine* line_after(size_t at) const { return at + 1 < lines_.size() ? &lines_[at + 1] : nullptr; }

  std::optional<ListHeading> heading_at(size_t at) const {
    const ListLine &line = lines_[at], *next = line_after(at);
    if (line.has_date_label || !is_utf8(line.text)) return std::nullopt;
    auto written = written_heading(line.text);
    const bool is_above_entry = next != nullptr && next->is_marked();
    if (!line.marker.empty()) {
      // As in `一、家人` above `1. 妈妈住在成都`. Lines that are indented under an entry stay a part of it.
      const bool is_numbered = line.marker.contains('1') || line.marker.contains("一");
      if (!is_numbered || !is_above_entry || next->marker == line.marker || is_nested(*next, line)) return std::nullopt;
    }
    if (written) return written;
    const bool is_set_apart = is_above_entry && (has_labelled_blocks_ || is_nested(*next, line));
    if ((is_above_entry && names_topic(line.text)) || (is_set_apart && is_short_label(line.text))) {
      return ListHeading{std::string(line.text)};
    }
    return std::nullopt;
  }

  void note_possible_heading(size_t at) {
    const ListLine &line = lines_[at], *next = line_after(at);
    if (line.is_marked()) return;
    if (const auto written = written_heading(line.text)) {
      possible_heading_ = written->text;
    } else if (next != nullptr && next->is_marked() && is_short_label(line.text)) {
      possible_heading_ = line.text;
    }
  }

  /// A line in bold type with nothing under it was a fact after all.
  void close_sections(size_t depth) {
    for (; !sections_.empty() && sections_.back().heading.depth >= depth; sections_.pop_back()) {
      const Section& section = sections_.back();
      if (section.first != nullptr) continue;
      const bool is_fact = section.heading.depth == kBoldDepth && !names_topic(section.heading.text);
      ListEntry entry{*section.line, is_fact ? ListEntry::Role::memory : ListEntry::Role::empty_heading,
                      std::string(section.line->text)};
      for (const Section& outer : std::span(sections_).first(sections_.size() - 1)) {
        entry.headings.push_back(outer.heading.text);
      }
      entries_.push_back(std::move(entry));
      if (is_fact) note_entry(*section.line);
    }
  }

  void note_entry(const ListLine& line) {
    for (Section& section : sections_) {
      if (section.first == nullptr) section.first = &line;
    }
  }

  /// A heading without Markdown covers its run of bullets, or else its block of lines.
  bool ends_label(const ListLine& line) const {
    const ListLine* first = sections_.empty() ? nullptr : sections_.back().first;
    return first != nullptr && (first->is_marked() ? !line.is_marked() : line.starts_block && !first->starts_block);
  }

  /// Gives the index of the entry's last line.
  size_t add_memory(size_t at) {
    const ListLine& line = lines_[at];
    if (ends_label(line)) close_sections(kLabelDepth);
    ListEntry entry{.line = line, .content = std::string(line.text), .possible_heading = possible_heading_};
    note_possible_heading(at);
    for (const ListLine* next = line_after(at);
         line.is_marked() && next != nullptr && !next->starts_block && is_nested(*next, line);
         next = line_after(++at)) {
      entry.content.append("\n").append(next->typed.substr(line.indent()));
    }
    if (trim(entry.content).empty() && !line.has_date_label) return at;
    for (const Section& section : sections_) entry.headings.push_back(section.heading.text);
    note_entry(line);
    entries_.push_back(std::move(entry));
    return at;
  }

  ListLines lines_;
  bool has_labelled_blocks_;
  std::vector<Section> sections_;
  std::string possible_heading_;
  std::vector<ListEntry> entries_;
};

}  // namespace

std::vector<ListEntry> outline_list(std::string_view text) {
  const std::vector<ListLine> lines = read_list_lines(text);
  return Outliner(lines).run();
}

}  // namespace memoor::importers
