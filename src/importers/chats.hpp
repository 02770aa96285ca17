#pragma once

// What the data exports of ChatGPT and Claude have in common.

#include "importers/import_job.hpp"

namespace memoor::importers {

struct Turn {
  /// Empty for a document.
  std::string_view speaker;
  std::string text;
  Json time;
};

/// Adds a conversation, in parts. `base` has its title, date and id.
Result<> add_transcript(ImportJob& job, const std::string& where, Json base, const std::vector<Turn>& turns);

/// A text, or the texts in a list of texts and blocks.
std::string joined_text(const Json& parts);

std::string location_with_id(const ParsedItem& parsed, const std::string& id);

}  // namespace memoor::importers
