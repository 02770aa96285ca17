#include "support/bad_characters.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace memoor {

size_t find_bad_character(std::string_view text) {
  const size_t valid = valid_utf8_length(text);
  return std::min(valid == text.size() ? text.npos : valid, text.find('\0'));
}

bool is_other_encoding(std::string_view text) {
  if (!has_bad_character(text)) return false;
  if ((text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) && text.contains('\0')) return true;
  // UTF-16 gives single NULs. An encoding with two bytes to a character gives bad characters in a row.
  size_t nuls = 0, good = 0, bytes_in_rows = 0, uncounted = 0;
  bool follows_bad = false;
  for (size_t offset = 0; offset < text.size();) {
    const size_t start = offset;
    const char32_t character = next_char(text, offset);
    const bool is_bad = character == U'\uFFFD' && text.substr(start, offset - start) != kReplacementCharacter;
    nuls += character == 0 && (start == 0 || text[start - 1] != '\0') ? 1 : 0;
    good += !is_bad && character >= 0x80 ? 1 : 0;
    if (is_bad && follows_bad) bytes_in_rows += uncounted + offset - start;
    uncounted = follows_bad ? 0 : offset - start;
    follows_bad = is_bad;
  }
  // Half a surrogate pair takes three bytes.
  constexpr size_t kOneCharacter = 3;
  const size_t share = bytes_in_rows > kOneCharacter ? 20 : 2;
  return (nuls > 1 && 5 * nuls > text.size()) || (bytes_in_rows > good && share * bytes_in_rows > text.size());
}

std::string repair_text(std::string text) {
  if (!has_bad_character(text)) return text;
  std::string repaired;
  repaired.reserve(text.size());
  for (size_t offset = 0; offset < text.size();) {
    const char32_t character = next_char(text, offset);
    if (character == 0) offset = std::min(text.find_first_not_of('\0', offset), text.size());
    append_char(repaired, character == 0 ? U'\uFFFD' : character);
  }
  return repaired;
}

}  // namespace memoor
