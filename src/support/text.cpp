#include "support/text.hpp"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uscript.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace memoor {
namespace {

UChar32 decode(std::string_view text, size_t& offset) {
  UChar32 character = 0;
  // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): inside ICU's macro.
  U8_NEXT(reinterpret_cast<const uint8_t*>(text.data()), offset, text.size(), character);
  return character;
}

std::string normalize(const icu::Normalizer2* (*form)(UErrorCode&), std::string_view text) {
  std::string result;
  icu::StringByteSink<std::string> sink(&result, static_cast<int32_t>(text.size()));
  UErrorCode status = U_ZERO_ERROR;
  form(status)->normalizeUTF8(0, text, sink, nullptr, status);
  return result;
}

/// A character's cost in quarters of a token.
size_t quarters(char32_t character) { return character < 0x80 ? 1 : character < 0x800 ? 2 : 4; }

}  // namespace

size_t valid_utf8_length(std::string_view text) {
  for (size_t offset = 0; offset < text.size();) {
    const size_t start = offset;
    if (decode(text, offset) < 0) return start;
  }
  return text.size();
}

char32_t next_char(std::string_view text, size_t& offset) {
  const UChar32 character = decode(text, offset);
  return character < 0 ? U'\uFFFD' : static_cast<char32_t>(character);
}

void append_char(std::string& text, char32_t character) {
  std::array<uint8_t, 4> bytes{};
  size_t length = 0;
  U8_APPEND_UNSAFE(bytes, length, character);
  text.append(bytes.begin(), bytes.begin() + length);
}

std::string replace_chars(std::string text, std::u32string_view from, std::u32string_view to) {
  for (size_t next = 0; next < text.size();) {
    const size_t start = next, index = from.find(next_char(text, next));
    if (index == from.npos) continue;
    std::string replacement;
    append_char(replacement, to[index]);
    text.replace(start, replacement.size(), replacement);
  }
  return text;
}

bool is_cjk(char32_t character) {
  if (character < 0x1100) return false;
  UErrorCode status = U_ZERO_ERROR;
  const UScriptCode script = uscript_getScript(static_cast<UChar32>(character), &status);
  return script == USCRIPT_HAN || script == USCRIPT_HIRAGANA || script == USCRIPT_KATAKANA || script == USCRIPT_HANGUL;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n\f\v";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string_view truncate(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return text;
  while (bytes > 0 && U8_IS_TRAIL(text[bytes])) --bytes;
  return text.substr(0, bytes);
}

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string fold(std::string_view text) { return normalize(icu::Normalizer2::getNFKCCasefoldInstance, text); }

std::string compose(std::string_view text) { return normalize(icu::Normalizer2::getNFCInstance, text); }

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (const auto piece : std::views::split(text, separator)) pieces.emplace_back(piece);
  return pieces;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  return join(std::vector<std::string_view>(parts.begin(), parts.end()), separator);
}

std::string join(std::span<const std::string_view> parts, std::string_view separator) {
  std::string text;
  for (size_t at = 0; at < parts.size(); ++at) text.append(at == 0 ? "" : separator).append(parts[at]);
  return text;
}

std::string quote(std::string_view text) {
  std::string shown(truncate(text, 120));
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  return '"' + shown + (shown.size() < text.size() ? "…\"" : "\"");
}

size_t estimate_tokens(std::string_view text) {
  size_t total = 0;
  for (size_t offset = 0; offset < text.size();) total += quarters(next_char(text, offset));
  return (total + 3) / 4;
}

std::string_view truncate_tokens(std::string_view text, size_t tokens) {
  size_t total = 0;
  for (size_t offset = 0; offset < text.size();) {
    const size_t start = offset;
    total += quarters(next_char(text, offset));
    if ((total + 3) / 4 > tokens) return text.substr(0, start);
  }
  return text;
}

std::string format_arguments(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

}  // namespace memoor
