#pragma once

#include <nlohmann/json.hpp>

#include "support/error.hpp"

namespace memoor {

/// JSON that keeps the order of its keys.
using Json = nlohmann::ordered_json;

inline constexpr int kMaxJsonDepth = 100;
inline constexpr size_t kMaxJsonKeys = 10'000;

/// Refuses bad syntax, other encodings, deep nesting and huge objects. The error says where, and quotes none of the
/// input. A stray byte or half a surrogate pair in a string gives U+FFFD.
/// Use this and `dump` instead of the library's own, which throw and are slow to compile.
Result<Json> parse_json(std::string_view text);

/// Always valid UTF-8. An `indent` of 0 or more spreads the text over lines.
std::string dump(const Json& value, int indent = -1);

// These read members from JSON of any shape. A member that is missing reads as empty, and nothing throws.

/// Null if there is none.
const Json& member(const Json& object, std::string_view name);

/// A string unchanged, a list with commas between its items, and anything else as JSON.
std::string text_of(const Json& object, std::string_view name);
/// Zero unless the member is an unsigned integer.
size_t count_of(const Json& object, std::string_view name);

}  // namespace memoor
