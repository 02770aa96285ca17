#include "text/code_fences.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace memoor {
namespace {

constexpr size_t kShortestFence = 3;

/// The character at `start` and all its repeats.
std::string_view run_at(std::string_view text, size_t start) {
  return text.substr(start, text.find_first_not_of(text[start], start) - start);
}

/// The index of each opening fence and of the fence that closes it, which is `fences.size()` if there is none.
std::vector<std::pair<size_t, size_t>> pair_fences(std::span<const Fence> fences, UnclosedFence unclosed) {
  // A backward pass finds the fences that are closed. A forward search from each could take quadratic time.
  std::vector<bool> is_closed(fences.size());
  std::array<size_t, 2> longest_closer{};
  for (size_t at = fences.size(); at-- > 0;) {
    size_t& longest = longest_closer[fences[at].marks[0] == '~' ? 1 : 0];
    is_closed[at] = longest >= fences[at].marks.size();
    if (fences[at].can_close) longest = std::max(longest, fences[at].marks.size());
  }
  std::vector<std::pair<size_t, size_t>> pairs;
  for (size_t at = 0; at < fences.size(); ++at) {
    if (!is_closed[at] && unclosed == UnclosedFence::text) continue;
    const size_t opener = at++;
    while (at < fences.size() && !(fences[at].can_close && fences[at].marks.starts_with(fences[opener].marks))) ++at;
    pairs.emplace_back(opener, at);
  }
  return pairs;
}

}  // namespace

std::optional<Fence> read_fence(std::string_view line) {
  const size_t start = line.substr(0, 4).find_first_not_of(" -*+.)0123456789");
  if (start == line.npos || (line[start] != '`' && line[start] != '~')) return std::nullopt;
  if (start > 0 && line[start - 1] != ' ') return std::nullopt;
  const std::string_view marks = run_at(line, start), info = trim(line.substr(start + marks.size()));
  if (marks.size() < kShortestFence || (marks[0] == '`' && info.contains('`'))) return std::nullopt;
  return Fence{marks, info, info.empty() && is_blank(line.substr(0, start))};
}

std::vector<LineRange> find_code_blocks(Lines lines, UnclosedFence unclosed) {
  std::vector<Fence> fences;
  std::vector<size_t> line_of_fence;
  for (size_t at = 0; at < lines.size(); ++at) {
    if (const auto fence = read_fence(lines[at])) {
      fences.push_back(*fence);
      line_of_fence.push_back(at);
    }
  }
  std::vector<LineRange> blocks;
  for (const auto& [opener, closer] : pair_fences(fences, unclosed)) {
    blocks.push_back({line_of_fence[opener], closer < fences.size() ? line_of_fence[closer] + 1 : lines.size()});
  }
  return blocks;
}

std::vector<bool> fenced_lines(Lines lines, UnclosedFence unclosed) {
  std::vector<bool> fenced(lines.size());
  for (const LineRange& block : find_code_blocks(lines, unclosed)) {
    for (size_t at = block.first; at < block.last; ++at) fenced[at] = true;
  }
  return fenced;
}

bool has_unclosed_fence(Lines lines) { return fenced_lines(lines) != fenced_lines(lines, UnclosedFence::code); }

std::vector<std::string_view> split_around_code(std::string_view text, std::string_view fence_marks) {
  if (!may_have_fence(text)) return {text};
  std::vector<Fence> fences;
  for (const std::string_view line : split_at_line_ends(text)) {
    // Tildes count only at the start of a line, because they also end friendly sentences: `谢谢~~~`.
    const size_t line_start = line.find_first_not_of(" \t>-*+.)0123456789");
    for (size_t at = line.find_first_of(fence_marks); at != line.npos;) {
      const std::string_view marks = run_at(line, at);
      if (marks.size() >= kShortestFence && (marks[0] == '`' || at == line_start)) fences.push_back({marks, "", true});
      at = line.find_first_of(fence_marks, at + marks.size());
    }
  }
  std::vector<std::string_view> pieces;
  auto start = text.begin();
  for (const auto& [opener, closer] : pair_fences(fences, UnclosedFence::text)) {
    pieces.emplace_back(start, fences[opener].marks.begin());
    start = fences[closer].marks.end();
  }
  pieces.emplace_back(start, text.end());
  return pieces;
}

std::string_view without_outer_fences(std::string_view text) {
  const std::string_view block = trim(text), first_line = block.substr(0, block.find('\n'));
  const auto fence = read_fence(first_line);
  if (!fence || first_line == block || !block.starts_with(fence->marks) || !block.ends_with(fence->marks)) return text;
  return block.substr(first_line.size() + 1, block.find_last_not_of(fence->marks[0]) - first_line.size());
}

std::string fence_for(std::string_view code) {
  std::string fence(kShortestFence, '`');
  while (code.contains(fence)) fence += '`';
  return fence;
}

}  // namespace memoor
