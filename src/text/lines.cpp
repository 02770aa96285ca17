#include "text/lines.hpp"

#include <algorithm>

#include "support/bad_characters.hpp"
#include "support/text.hpp"

namespace memoor {

std::vector<std::string_view> split_at_line_ends(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const auto stop = std::ranges::find_if(text, [](char byte) { return byte == '\n' || byte == '\r'; });
    text.remove_prefix(lines.emplace_back(text.begin(), stop).size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
  }
  return lines;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  while (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return split_at_line_ends(text);
}

std::string_view text_of(Lines lines) {
  return lines.empty() ? std::string_view() : std::string_view(lines.front().begin(), lines.back().end());
}

bool is_blank(std::string_view line) { return trim(line).empty(); }

Lines without_outer_blanks(Lines lines) {
  while (!lines.empty() && is_blank(lines.front())) lines = lines.subspan(1);
  while (!lines.empty() && is_blank(lines.back())) lines = lines.first(lines.size() - 1);
  return lines;
}

std::string_view line_end_of(std::string_view text) {
  const size_t at = text.find_first_of("\r\n");
  if (at == text.npos || text[at] == '\n') return "\n";
  return text.substr(at).starts_with("\r\n") ? "\r\n" : "\r";
}

std::string with_line_ends(std::string_view text, std::string_view line_end) {
  std::string result;
  result.reserve(text.size());
  for (char previous = 0; const char byte : text) {
    if (byte != '\r' && byte != '\n') {
      result += byte;
    } else if (byte == '\r' || previous != '\r') {
      result += line_end;
    }
    previous = byte;
  }
  return result;
}

int line_at(std::string_view text, size_t offset) {
  return std::max(1, static_cast<int>(split_at_line_ends(text.substr(0, offset + 1)).size()));
}

std::optional<int> first_unreadable_line(std::string_view text) {
  const size_t bad = find_bad_character(text);
  return bad == text.npos ? std::nullopt : std::optional(line_at(text, bad));
}

}  // namespace memoor
