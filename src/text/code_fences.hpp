#pragma once

// The one reader of Markdown's code fences. It follows CommonMark, but does not track lists and block quotes: a fence
// must start in the first four columns, after spaces or a list marker.

#include "text/lines.hpp"

namespace memoor {

/// Views into a line.
struct Fence {
  /// Three or more backticks or tildes.
  std::string_view marks;
  /// The trimmed text after the marks, which usually names a language.
  std::string_view info;
  /// False if the line has an info string or a list marker.
  bool can_close = false;
};

std::optional<Fence> read_fence(std::string_view line);

/// A quick test, which is false for most text that has no fence.
inline bool may_have_fence(std::string_view text) { return text.contains("```") || text.contains("~~~"); }

/// How to read a fence that is never closed. In CommonMark it starts `code` that runs to the end of the text. A page of
/// the vault reads it as `text`, so that it cannot hide the records below.
enum class UnclosedFence { text, code };

/// Each code block, with its fences.
std::vector<LineRange> find_code_blocks(Lines lines, UnclosedFence unclosed = UnclosedFence::text);

/// For each line, whether it is part of a code block.
std::vector<bool> fenced_lines(Lines lines, UnclosedFence unclosed = UnclosedFence::text);

bool has_unclosed_fence(Lines lines);

/// The pieces of text before, between and after fenced code. This is lenient, as people are in a chat: a fence may have
/// any indentation, and backticks may open or close code in the middle of a line. An unclosed fence is text.
std::vector<std::string_view> split_around_code(std::string_view text, std::string_view fence_marks = "`~");

/// The text without the fences around the whole of it, if it has them. Models often wrap an answer in this way.
std::string_view without_outer_fences(std::string_view text);

/// A fence that no line of the code can close.
std::string fence_for(std::string_view code);

}  // namespace memoor
