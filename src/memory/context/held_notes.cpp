#include "memory/context/held_notes.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "support/text.hpp"

namespace memoor {
namespace {

/// Blocks differ in how much they escape, and Gemini CLI escapes them once more.
std::string without_escapes(std::string text) {
  static const RE2 less("&lt;|[＜﹤]"), greater("&gt;"), bracket("&#91;");
  RE2::GlobalReplace(&text, less, "<");
  RE2::GlobalReplace(&text, greater, ">");
  RE2::GlobalReplace(&text, bracket, "[");
  return text;
}

}  // namespace

void HeldNotes::read(std::string_view text) {
  static const RE2 block(R"((?s)<memoor-notes>(\n.*?)\n</memoor-notes>)");
  static const RE2 note(R"(\n([^\n]+? (?:\d{4}-\d\d-\d\d|undated)) ([^\n]*(?:\n  [^\n]*)*))");
  const std::string plain = without_escapes(std::string(text));
  for (std::string_view rest = plain, lines; RE2::FindAndConsume(&rest, block, &lines);) {
    for (std::string label, said; RE2::FindAndConsume(&lines, note, &label, &said);) by_label_.emplace(label, said);
  }
}

bool HeldNotes::has(const NoteLine& line) const {
  const auto [first, last] = by_label_.equal_range(line.label);
  if (first == last) return false;
  const std::string text = ": " + without_escapes(line.text);
  return std::any_of(first, last, [&](const auto& held) { return held.second.ends_with(text); });
}

}  // namespace memoor
