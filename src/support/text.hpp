#pragma once

#include <format>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace memoor {

std::string format_arguments(std::string_view pattern, std::format_args arguments);

/// `std::format`, compiled once. Calling that directly adds seconds to the build of every file that does.
template <class... Args>
std::string fmt(std::format_string<const Args&...> pattern, const Args&... arguments) {
  return format_arguments(pattern.get(), std::make_format_args(arguments...));
}

constexpr std::string_view kByteOrderMark = "\uFEFF";

/// How many leading bytes are valid UTF-8: all of them in good text.
size_t valid_utf8_length(std::string_view text);
inline bool is_utf8(std::string_view text) { return valid_utf8_length(text) == text.size(); }

/// Decodes the character at `offset` and steps past it. A bad byte gives U+FFFD.
char32_t next_char(std::string_view text, size_t& offset);
void append_char(std::string& text, char32_t character);
/// Replaces each character of `from` with the one at the same place in `to`, which must have as many bytes.
std::string replace_chars(std::string text, std::u32string_view from, std::u32string_view to);

inline bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

/// True for Chinese characters, kana and hangul.
bool is_cjk(char32_t character);

/// Without leading and trailing ASCII white space.
std::string_view trim(std::string_view text);

/// At most `bytes` long, cut between characters.
std::string_view truncate(std::string_view text, size_t bytes);
/// The last `bytes`, and the rest of a character that they start in.
inline std::string_view tail_of(std::string_view text, size_t bytes) {
  return text.size() <= bytes ? text : text.substr(truncate(text, text.size() - bytes).size());
}

std::string ascii_lower(std::string_view text);

/// One spelling for text that differs only in case, width or composition (NFKC with case folding).
std::string fold(std::string_view text);

/// Composed form (NFC).
std::string compose(std::string_view text);

/// The pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(std::span<const std::string> parts, std::string_view separator);
std::string join(std::span<const std::string_view> parts, std::string_view separator);

/// Someone's text for use inside a message: shortened, on one line and in quotes.
std::string quote(std::string_view text);

/// Roughly how many tokens a chat model makes of the text: one per CJK character, one per four ASCII bytes.
size_t estimate_tokens(std::string_view text);

/// The longest start of the text that `estimate_tokens` puts at `tokens` or fewer.
std::string_view truncate_tokens(std::string_view text, size_t tokens);

}  // namespace memoor
