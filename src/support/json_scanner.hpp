#pragma once

// Finds where each value lies in a JSON text, for callers that edit the text in place or point at a line of it.
// To read values, use `parse_json`.

#include <cstdint>
#include <vector>

#include "support/json.hpp"

namespace memoor {

/// A value, as views into a text that must outlive it. `bytes` is empty for a value that is absent.
struct JsonNode {
  std::string_view bytes;
  /// The name of an object's member, as written, with its quotes.
  std::string_view key;
  std::vector<JsonNode> children;
  bool has_trailing_comma = false;

  bool is_string() const { return bytes.starts_with('"'); }
  bool is_array() const { return bytes.starts_with('['); }
  bool is_object() const { return bytes.starts_with('{'); }
  bool is_set() const { return !bytes.empty() && bytes != "null"; }

  /// The last member of that name, which is the one that parsers keep.
  const JsonNode& operator[](std::string_view name) const;

  /// Empty unless it is a string. A bad character or half a surrogate pair gives U+FFFD.
  std::string text() const;
};

struct JsonScanOptions {
  int max_depth = kMaxJsonDepth;
  /// Deeper values are checked, but get no node.
  int kept_depth = max_depth;
  size_t max_nodes = SIZE_MAX;
  /// JSONC, as in an editor's settings: comments and trailing commas are allowed, and strings and numbers are checked.
  /// Otherwise only the structure is checked, which is much faster.
  bool is_jsonc = false;
};

struct JsonScanError {
  size_t offset = 0;
  /// What should have been at the offset, such as "a value".
  std::string_view expected;
  bool is_over_limit = false;
};

/// Scans a text that is one object or one array. `opener` is `{` or `[`, and says which.
std::expected<JsonNode, JsonScanError> scan_json(std::string_view text, char opener, const JsonScanOptions& options);

/// The offset of the quote that closes the string which opens at `start`, or the size of the text if there is none.
size_t closing_quote(std::string_view text, size_t start);

}  // namespace memoor
