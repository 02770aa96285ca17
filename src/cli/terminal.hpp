#pragma once

// Writing for a person. Results go to standard output; notes, progress and errors to standard error.

#include <chrono>
#include <stop_token>
#include <vector>

#include "support/error.hpp"

namespace memoor::cli {

/// Writes a line to standard output, or to standard error. Untrusted text must first pass through `sanitize`.
void print(std::string_view line = {});
void eprint(std::string_view line);

/// Fails if any output could not be written.
Result<> flush_output();

/// Asks on the terminal, and gives the answer trimmed. With no terminal it fails, starting its message with `refusal`.
/// After a stop request the answer is empty.
Result<std::string> ask_to_confirm(std::string_view question, std::string_view refusal,
                                   const std::stop_token& stop = {});

void warn(std::string_view message);
void report(const Error& error);

/// Escapes the characters that would control a terminal or hide text from a reader. Line ends and tabs stay.
std::string sanitize(std::string_view text);
/// The same on one line.
std::string sanitize_line(std::string_view text);
/// The same for JSON text, by escapes that leave its value as it is.
std::string sanitize_json(std::string_view json);

/// The text as one word of a command that can be pasted into a shell.
std::string shell_quote(std::string_view text);

/// The values are SGR codes.
enum class Style { bold = 1, dim = 2, red = 31, green = 32, yellow = 33, cyan = 36 };

/// Styled if standard output is a terminal and NO_COLOR is not set.
std::string styled(Style style, std::string_view text);

/// How many columns the text takes: two for a Chinese character, none for a combining mark.
size_t display_width(std::string_view text);

/// At most `columns` wide, ending in `…` if it was cut.
std::string shorten(std::string_view text, size_t columns);

using Row = std::vector<std::string>;

/// Prints aligned columns under a heading row. On a terminal the last column is cut to fit.
void print_table(const Row& headings, const std::vector<Row>& rows);

/// A progress line on standard error. On a terminal it is redrawn. Elsewhere a new line is printed every few seconds.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  ~Progress() { clear(); }

  /// With a `total`, a bar is drawn too.
  void show(std::string_view label, uint64_t done = 0, uint64_t total = 0);
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point last_shown_ = Clock::now();
  bool drawn_ = false;
};

}  // namespace memoor::cli
