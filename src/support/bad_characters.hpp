#pragma once

// A bad character is a NUL or a sequence of bytes that is not UTF-8. A stray one is replaced, so that the text around
// it can still be read. Text that is in another encoding altogether is for the caller to refuse.

#include <string>
#include <string_view>

namespace memoor {

inline constexpr std::string_view kReplacementCharacter = "\uFFFD";

/// The offset of the first bad character, or `npos`.
size_t find_bad_character(std::string_view text);
inline bool has_bad_character(std::string_view text) { return find_bad_character(text) != text.npos; }

/// Whether the text is UTF-16, GBK or the like, of which little would be left after `repair_text`.
bool is_other_encoding(std::string_view text);

/// With U+FFFD in place of each bad character. A run of NULs counts as one.
std::string repair_text(std::string text);

}  // namespace memoor
