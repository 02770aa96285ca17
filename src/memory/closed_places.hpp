#pragma once

// Notes that stay closed only because they once were private.

#include <functional>

#include "vault/view.hpp"

namespace memoor {

/// A folder or a page.
struct ClosedPlace {
  /// `/` for the whole vault, and POLICY.md for its `commit_sensitive`.
  std::string path;
  /// The highest current level of the notes there, and the lowest level that they would have once opened.
  Privacy privacy = Privacy::sensitive, opens_to = Privacy::sensitive;
  size_t records = 0;
  /// The first few of its pages.
  std::vector<std::string> pages;
};

/// Whether to include a record, given the path that it is listed under and the path of its own page.
using PlaceFilter = std::function<bool(std::string_view listed, std::string_view page)>;

/// Sorted by path. `records`, if given, receives the records in those places.
Result<std::vector<ClosedPlace>> closed_places(
    vault::View& view, const PlaceFilter& is_chosen = [](auto, auto) { return true; },
    std::vector<vault::StoredRecord>* records = nullptr);

/// The problem that the status reports for a closed place.
Problem question_about(const ClosedPlace& place);

}  // namespace memoor
