#pragma once

// One list of a tool's parameters is used both to build its schema and to read its arguments.

#include <span>
#include <string_view>

#include "support/json.hpp"

namespace memoor::mcp {

/// `list` means a list of strings.
enum class Type { string, integer, number, boolean, list };
enum class Need { optional, required };

struct Parameter {
  std::string_view name;
  Type type = Type::string;
  std::string_view description;
  Need need = Need::optional;
  std::span<const std::string_view> choices;
};

/// A flat object, in the subset of JSON Schema that OpenAI, Gemini and Claude all accept.
Json input_schema(std::span<const Parameter> parameters);

/// Turns a model's arguments into a request, without validating them. It drops null and blank arguments, and converts
/// the others to their declared type if that is unambiguous.
Result<Json> read_arguments(std::span<const Parameter> parameters, const Json& arguments);

}  // namespace memoor::mcp
