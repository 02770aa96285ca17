#include "search/index/passages.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "record/readable_text.hpp"
#include "support/text.hpp"
#include "text/code_fences.hpp"

namespace memoor::search {
namespace {

/// A record up to this size fits the model whole, and is short enough to be handed to a reader whole.
constexpr size_t kWholeTokens = 400;
constexpr size_t kPassageTokens = 160;
constexpr size_t kHeadingBytes = 200;
constexpr size_t kDeepestHeading = 6;

/// The text under one heading, with that heading's own line.
struct Section {
  size_t begin = 0;
  size_t end = 0;
  /// The headings above it, a line each, and then its own.
  std::string outer_headings;
  std::string own_heading;
};

size_t heading_level(std::string_view line) {
  const size_t level = line.find_first_not_of('#');
  return level <= kDeepestHeading && line[level] == ' ' ? level : 0;
}

std::vector<Section> split_sections(std::string_view content) {
  std::vector<Section> sections(1);
  std::array<std::string, kDeepestHeading> headings;
  const auto lines = split(content, '\n');
  const std::vector<bool> fenced = fenced_lines(lines, UnclosedFence::code);
  bool has_body = false;
  for (size_t at = 0; at < lines.size(); ++at) {
    const std::string_view line = lines[at];
    const auto begin = static_cast<size_t>(line.data() - content.data());
    if (const size_t level = fenced[at] ? 0 : heading_level(line); level > 0) {
      // A heading with nothing under it stays in the section of the next heading.
      if (std::exchange(has_body, false)) sections.push_back({.begin = begin});
      std::fill(headings.begin() + static_cast<std::ptrdiff_t>(level), headings.end(), "");
      headings[level - 1] = std::string(truncate(trim(line.substr(level)), kHeadingBytes)) + '\n';
      sections.back().outer_headings = join(std::span<const std::string>(headings).first(level - 1), "");
      sections.back().own_heading = headings[level - 1];
    } else if (!trim(line).empty()) {
      has_body = true;
    }
    sections.back().end = begin + line.size();
  }
  return sections;
}

/// How much of the text goes in its first passage: up to the strongest break that leaves a passage of fair size.
size_t passage_length(std::string_view text) {
  const std::string_view most = truncate_tokens(text, kPassageTokens);
  if (most.size() == text.size()) return text.size();
  for (const std::string_view mark : {"\n\n", "\n", "。", ". ", "！", "？", "! ", "? ", "；", "; ", "，", " "}) {
    const size_t at = most.rfind(mark);
    if (at != std::string_view::npos && at >= most.size() / 3) return at + mark.size();
  }
  return most.size();
}

}  // namespace

std::string heading_trail(std::string_view content, size_t begin) {
  const auto sections = split_sections(content.substr(0, content.find('\n', begin)));
  const Section& last = sections.back();
  const bool starts_section = trim(content.substr(last.begin, begin - std::min(begin, last.begin))).empty();
  const std::string headings = last.outer_headings + (starts_section ? "" : last.own_heading);
  return trim(headings).empty() ? "" : "# " + join(split(trim(headings), '\n'), " › ") + "\n\n";
}

std::vector<Passage> split_passages(const Record& record) {
  const std::string_view content = record.content;
  const std::string title = record.title.empty() ? "" : std::string(truncate(record.title, kHeadingBytes)) + '\n';
  std::vector<Passage> passages;
  if (estimate_tokens(content) > kWholeTokens) {
    for (const Section& section : split_sections(content)) {
      std::string headings = title + section.outer_headings;
      for (size_t offset = section.begin; offset < section.end;) {
        const size_t length = passage_length(content.substr(offset, section.end - offset));
        const std::string_view body = trim(content.substr(offset, length));
        const auto begin = static_cast<size_t>(body.data() - content.data());
        if (const std::string text = searchable_text(record, body); has_substance(text))
          passages.push_back({begin, begin + body.size(), headings + text});
        if (offset == section.begin) headings += section.own_heading;
        offset += length;
      }
    }
  }
  if (!passages.empty()) return passages;
  const std::string text = searchable_text(record, content);
  return {{.text = (text.contains(record.title) ? "" : title) + text}};
}

}  // namespace memoor::search
