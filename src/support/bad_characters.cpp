#include "support/bad_characters.hpp"

#include <unicode/unistr.h>

#include <algorithm>
#include <utility>

#include "support/text.hpp"

namespace memoor {

size_t find_bad_character(std::string_view text) {
  const size_t valid = valid_utf8_length(text);
  return std::min(valid == text.size() ? text.npos : valid, text.find('\0'));
}

bool is_unreadable(std::string_view text) {
  const size_t limit = 3 + text.size() / 1'000;
  for (size_t offset = find_bad_character(text), count = 0, last_end = text.npos; offset < text.size();) {
    const size_t start = offset;
    next_char(text, offset);
    if (!has_bad_character(text.substr(start, offset - start))) continue;
    count += start == std::exchange(last_end, offset) ? 3 : 1;
    if (count > limit) return true;
  }
  return false;
}

std::string repair_text(std::string text) {
  if (!has_bad_character(text)) return text;
  // No UTF-8 has this byte, so a NUL is replaced like the rest.
  std::ranges::replace(text, '\0', '\xff');
  std::string repaired;
  return icu::UnicodeString::fromUTF8(text).toUTF8String(repaired);
}

}  // namespace memoor
