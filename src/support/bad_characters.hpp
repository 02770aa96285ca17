#pragma once

// Bytes are read as UTF-8, and no other encoding is tried. A bad character is a NUL or a sequence of bytes that is not
// UTF-8. A stray one is replaced, so that the text around it can still be read.

#include <string>
#include <string_view>

namespace memoor {

inline constexpr std::string_view kReplacementCharacter = "\uFFFD";

/// The offset of the first bad character, or `npos`.
size_t find_bad_character(std::string_view text);
inline bool has_bad_character(std::string_view text) { return find_bad_character(text) != text.npos; }

/// Whether the text is over the limit of three bad characters and one more for each 1,000 bytes. One directly
/// after another is hardly a stray, and counts as three. Callers refuse such a text.
bool is_unreadable(std::string_view text);

/// With U+FFFD in place of each bad character.
std::string repair_text(std::string text);

}  // namespace memoor
