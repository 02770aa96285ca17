#pragma once

// Reads and edits a JSON body in place, so that all other bytes reach the upstream exactly as the client sent them.

#include "support/error.hpp"
#include "support/json_scanner.hpp"

namespace memoor::gateway {

/// Checks the structure of a JSON object, and keeps its values down to `levels` below it. Numbers and the insides of
/// strings are left for the upstream to judge.
Result<JsonNode> read_object(std::string_view text, int levels);

/// A set of edits to a text. Each edit takes a view into that text, and edits must not overlap.
class Splice {
 public:
  explicit Splice(std::string_view text) : text_(text) {}

  void replace(std::string_view part, std::string bytes);
  void before(const JsonNode& node, std::string bytes) { replace(node.bytes.substr(0, 0), std::move(bytes)); }
  void after(const JsonNode& node, std::string bytes) {
    replace(node.bytes.substr(node.bytes.size()), std::move(bytes));
  }

  /// Adds text to the end of a string.
  void extend(const JsonNode& string, std::string_view text);
  /// Adds a last item to an array, or a last member to an object. `parent` must have been read with its children.
  void append(const JsonNode& parent, std::string_view json);
  /// Gives an object's member a new value, or adds the member.
  void set(const JsonNode& object, std::string_view name, std::string json);

  std::string result() const;

 private:
  std::string_view text_;
  std::vector<std::pair<std::string_view, std::string>> changes_;
};

/// The text as a JSON string.
std::string json_string(std::string_view text);

}  // namespace memoor::gateway
