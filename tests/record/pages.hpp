#pragma once

#include <ostream>

#include "helpers/testing.hpp"
#include "record/page.hpp"
#include "support/json.hpp"

namespace memoor {

// NOLINTBEGIN(readability-identifier-naming): GoogleTest looks for this name.
inline void PrintTo(const Problem& problem, std::ostream* out) { *out << problem.line << ": " << problem.message; }
// NOLINTEND(readability-identifier-naming)

inline constexpr std::string_view kPagePath = "Studio/Glaze Log.md";

inline Page read_page(std::string_view text) { return parse_page(kPagePath, text); }

/// The page's one entry.
inline PageEntry only_entry(std::string_view text) {
  Page page = read_page(text);
  if (page.entries.size() != 1) throw std::runtime_error("expected one record in:\n" + std::string(text));
  return std::move(page.entries[0]);
}

/// The page's one record, which has no fault.
inline Record clean_record(std::string_view text) {
  PageEntry entry = only_entry(text);
  if (entry.fault) throw std::runtime_error(entry.fault->message + "\n" + std::string(text));
  return std::move(entry.record);
}

inline std::vector<std::string> ids_on(std::string_view text) {
  std::vector<std::string> ids;
  for (const PageEntry& entry : read_page(text).entries) ids.push_back(entry.record.id);
  return ids;
}

/// A record with these header lines, from line 3 on.
inline std::string with_header(std::string_view lines) {
  return "---\nid: a\n" + std::string(lines) + "\n---\n\nText.\n";
}

}  // namespace memoor
