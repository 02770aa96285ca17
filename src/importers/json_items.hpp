#pragma once

// Splits JSON of any size into items, with only one item in memory at a time.

#include "importers/source.hpp"
#include "support/json.hpp"

namespace memoor::importers {

struct JsonItem {
  /// Not yet parsed.
  std::string text;
  size_t line = 1;
  /// The position in the list, from 1; 0 if the item is not in a list.
  size_t number = 0;
  /// The key of that list in the object around it, if there is one.
  std::string list;
  /// True for the object around such lists. It is visited after their items, with the lists emptied.
  bool is_wrapper = false;
  /// An error that was found before parsing.
  std::optional<Error> error;

  Result<Json> parse() const;
};

/// Items are the lines of JSON Lines, the elements of a list, or those of a list such as `results` in an object. A bad
/// item does not affect the others. `visit` returns whether to go on.
Result<> each_json_item(const Reader& reader, const std::function<Result<bool>(const JsonItem&)>& visit);

}  // namespace memoor::importers
