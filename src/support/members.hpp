#pragma once

// Reads members from JSON of any shape. A member that is missing reads as empty, and nothing throws.

#include "support/json.hpp"

namespace memoor {

/// Null if there is none.
const Json& member(const Json& object, std::string_view name);

/// A string unchanged, a list with commas between its items, and anything else as JSON.
std::string text_of(const Json& object, std::string_view name);
/// Zero unless the member is an unsigned integer.
size_t count_of(const Json& object, std::string_view name);

}  // namespace memoor
