#pragma once

// The YAML of a header. Each top-level key is read by itself, so that a mistake in one leaves the others readable and
// an edit knows which lines belong to each key.

#include <expected>
#include <optional>
#include <vector>

#include "record/markdown.hpp"
#include "support/message.hpp"

namespace memoor {

enum class YamlLine { blank, comment, key, continuation, prose };

YamlLine kind_of_line(std::string_view line);
bool is_id_line(std::string_view line);

/// A top-level key and its value.
struct YamlMember {
  /// Empty for lines that belong to no key.
  std::string key;
  /// All that follows the colon, to the end of the value's last line.
  std::string_view typed;
  /// The colon is full-width or has no space after it, which YAML does not allow.
  bool loose = false;
  LineRange lines;
};

/// The members among the lines in `range`, with their values not yet read.
std::vector<YamlMember> split_members(Lines lines, LineRange range);

/// Reads a value. Every scalar becomes a string or null. The error completes "The value …" and quotes nothing.
/// Aliases, and values that are very large or deep, are refused.
std::expected<Json, Message> read_yaml(std::string_view typed);

/// `true`, `yes`, `on` or `1`, and their opposites, in any letter case.
std::optional<bool> parse_flag(std::string_view text);

/// The comment at the end of a value's line, with the spaces before it. Empty if there is none.
std::string_view trailing_comment(std::string_view line);

/// One line of YAML that every parser reads back as this text or value. Text is quoted only if it must be.
std::string yaml_text(std::string_view text);
std::string yaml_value(const Json& value);

/// Like `yaml_text`, but also quotes text that would look like a mistyped key or a code fence at the start of a line.
std::string yaml_key(std::string_view key);

}  // namespace memoor
