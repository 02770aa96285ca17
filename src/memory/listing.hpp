#pragma once

// The parts that requests for lists share: pages and filters.

#include <optional>
#include <string>

#include "access/client.hpp"
#include "vault/view.hpp"

namespace memoor {

struct PageRequest {
  size_t limit = 50;
  /// The `next_cursor` of the page before, or empty for the first page.
  std::string cursor;
};

/// A position in a list that is sorted by two numbers.
using Cursor = std::pair<int64_t, int64_t>;
std::string format_cursor(Cursor cursor);
/// Nothing for an empty text.
Result<std::optional<Cursor>> parse_cursor(std::string_view text);
[[nodiscard]] std::unexpected<Error> unknown_cursor();

/// The cursor of a list that is paged by counting its items. An empty text is 0.
std::string format_offset(size_t offset);
Result<size_t> parse_offset(std::string_view cursor);

/// A member that is empty matches every record.
struct MemoryFilter {
  std::string scope, user_id;
  std::vector<std::string> domains;
  std::string client;
};

/// Selects the records that match and that the caller may see. Nothing if the filter is outside the caller's limits.
std::optional<vault::Selection> selection_for(const access::Client& caller, const MemoryFilter& filter, Instant time);

/// The caller with its privacy ceiling lowered to `privacy`, if that is set and lower.
access::Client with_ceiling(access::Client caller, std::optional<Privacy> privacy);

}  // namespace memoor
