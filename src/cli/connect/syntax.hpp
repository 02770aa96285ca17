#pragma once

// Reading and setting one value in the text of another program's settings, leaving every other byte as it is.

#include <span>
#include <string>
#include <vector>

#include "support/json.hpp"

namespace memoor::cli {

/// The path to a value. In a list, a key is an index, and an index equal to the list's length appends.
using Keys = std::vector<std::string>;

/// Both take UTF-8 with no byte order mark. An error's message is a clause, and quotes no value.
struct Syntax {
  /// Null if there is none.
  Result<Json> (*find)(std::string_view text, const Keys& keys);
  /// Gives the new text. Missing parents are created.
  Result<std::string> (*set)(const std::string& text, const Keys& keys, const Json& value);
};

/// With comments and trailing commas, as editors allow them.
extern const Syntax kJsonSyntax;
extern const Syntax kTomlSyntax;

}  // namespace memoor::cli
