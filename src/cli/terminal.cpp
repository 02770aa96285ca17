#include "cli/terminal.hpp"

#include <unicode/uchar.h>
#include <unicode/utf16.h>

#include <algorithm>
#include <cstdio>
#include <iostream>

#include "platform/this_process.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kEraseLine = "\r\x1b[K";
constexpr size_t kBarColumns = 24;
constexpr size_t kMinLastColumnWidth = 24;

bool takes_escape_codes(int descriptor) { return is_terminal(descriptor) && get_env("TERM") != "dumb"; }

std::string styled_for(int descriptor, Style style, std::string_view text) {
  if (!takes_escape_codes(descriptor) || get_env("NO_COLOR")) return std::string(text);
  return fmt("\x1b[{}m{}\x1b[0m", static_cast<int>(style), text);
}

void put(std::FILE* stream, std::string_view text) { std::fwrite(text.data(), 1, text.size(), stream); }

bool is_unsafe(char32_t character) {
  const auto code = static_cast<UChar32>(character);
  const bool invisible_tag = character >= 0xE0000 && character <= 0xE007F;
  return (u_charType(code) == U_CONTROL_CHAR && character != '\n' && character != '\t') ||
         u_hasBinaryProperty(code, UCHAR_BIDI_CONTROL) != 0 || invisible_tag;
}

/// Replaces each unsafe character with the result of `escape`, and CRLF with LF.
std::string escape_unsafe(std::string_view text, std::string (*escape)(uint32_t)) {
  std::string shown;
  for (size_t offset = 0; offset < text.size();) {
    if (text.substr(offset).starts_with("\r\n")) ++offset;
    const char32_t character = next_char(text, offset);
    if (is_unsafe(character)) {
      shown += escape(character);
    } else {
      append_char(shown, character);
    }
  }
  return shown;
}

size_t width_of(char32_t character) {
  const auto code = static_cast<UChar32>(character);
  if ((U_GET_GC_MASK(code) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) return 0;
  const int kind = u_getIntPropertyValue(code, UCHAR_EAST_ASIAN_WIDTH);
  return kind == U_EA_WIDE || kind == U_EA_FULLWIDTH ? 2 : 1;
}

std::string format_row(const Row& row, const std::vector<size_t>& widths, size_t columns) {
  std::string line;
  for (size_t column = 0; column + 1 < row.size(); ++column) {
    line += row[column] + std::string(widths[column] - display_width(row[column]) + 2, ' ');
  }
  line += shorten(row.back(), std::max(kMinLastColumnWidth, columns - std::min(columns, display_width(line))));
  return line.substr(0, line.find_last_not_of(' ') + 1);
}

}  // namespace

void print(std::string_view line) { put(stdout, fmt("{}\n", line)); }

void eprint(std::string_view line) {
  // Keeps the two streams in order when they share a file.
  std::fflush(stdout);
  put(stderr, fmt("{}\n", line));
}

Result<std::string> ask_to_confirm(std::string_view question, std::string_view refusal, const std::stop_token& stop) {
  if (!is_terminal(kStandardInput)) {
    return fail(Code::invalid_request, fmt("{}, since there is no terminal to confirm on.", refusal), "Add --yes.");
  }
  TRY(flush_output());
  eprint(question);
  std::string answer;
  while (stop.stop_possible() && !wait_until(Ready::to_read, kStandardInput, 100ms)) {
    if (stop.stop_requested()) return answer;
  }
  std::getline(std::cin, answer);
  return std::string(trim(answer));
}

Result<> flush_output() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) return file_error("write", "the output");
  return {};
}

void warn(std::string_view message) {
  eprint(fmt("{} {}", styled_for(kStandardError, Style::yellow, "warning:"), sanitize(message)));
}

void report(const Error& error) {
  const std::string label = error.code == Code::invalid_request ? "error:" : fmt("error ({}):", name_of(error.code));
  eprint(fmt("{} {}", styled_for(kStandardError, Style::red, label), sanitize(error.message)));
  if (!error.hint.empty()) eprint(fmt("{} {}", styled_for(kStandardError, Style::cyan, "hint:"), sanitize(error.hint)));
}

std::string sanitize(std::string_view text) {
  return escape_unsafe(text, [](uint32_t code) { return fmt("<U+{:04X}>", code); });
}

std::string sanitize_json(std::string_view json) {
  return escape_unsafe(json, [](uint32_t code) {
    return U_IS_BMP(code) ? fmt("\\u{:04x}", code)
                          : fmt("\\u{:04x}\\u{:04x}", int{U16_LEAD(code)}, int{U16_TRAIL(code)});
  });
}

std::string sanitize_line(std::string_view text) {
  std::string line = sanitize(text);
  std::ranges::replace_if(line, [](char byte) { return byte == '\n' || byte == '\t'; }, ' ');
  return line;
}

std::string shell_quote(std::string_view text) {
  const auto plain = [](unsigned char byte) {
    return byte >= 0x80 || std::isalnum(byte) != 0 || std::string_view("-_./:").contains(static_cast<char>(byte));
  };
  return std::ranges::all_of(text, plain) ? std::string(text) : fmt("'{}'", join(split(text, '\''), "'\\''"));
}

std::string styled(Style style, std::string_view text) { return styled_for(kStandardOutput, style, text); }

size_t display_width(std::string_view text) {
  size_t width = 0;
  for (size_t offset = 0; offset < text.size();) width += width_of(next_char(text, offset));
  return width;
}

std::string shorten(std::string_view text, size_t columns) {
  if (display_width(text) <= columns) return std::string(text);
  size_t end = 0;
  for (size_t offset = 0, width = 0; (width += width_of(next_char(text, offset))) < columns;) end = offset;
  return fmt("{}…", text.substr(0, end));
}

void print_table(const Row& headings, const std::vector<Row>& rows) {
  std::vector<size_t> widths;
  for (size_t column = 0; column < headings.size(); ++column) {
    widths.push_back(display_width(headings[column]));
    for (const Row& row : rows) widths.back() = std::max(widths.back(), display_width(row[column]));
  }
  const size_t columns = terminal_columns(kStandardOutput);
  print(styled(Style::dim, format_row(headings, widths, columns)));
  for (const Row& row : rows) print(format_row(row, widths, columns));
}

void Progress::show(std::string_view label, uint64_t done, uint64_t total) {
  const bool redrawn = takes_escape_codes(kStandardError);
  if (Clock::now() - last_shown_ < (!redrawn ? 5s : drawn_ ? 100ms : 0ms)) return;
  last_shown_ = Clock::now();
  std::string line = sanitize_line(label);
  if (total > 0) {
    const uint64_t part = std::min(done, total);
    std::string bar(part * kBarColumns / total, '#');
    bar.resize(kBarColumns, '.');
    line = fmt("[{}] {:3}%  {}", bar, part * 100 / total, line);
  }
  if (!redrawn) return eprint(line);
  put(stderr, fmt("{}{}", kEraseLine, shorten(line, terminal_columns(kStandardError) - 1)));
  drawn_ = true;
}

void Progress::clear() {
  if (std::exchange(drawn_, false)) put(stderr, kEraseLine);
}

}  // namespace memoor::cli
