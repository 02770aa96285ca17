#pragma once

// The folders and names of the files that Memoor makes for records.

#include "record/record.hpp"

namespace memoor {

/// The folder for a new record: its domain's, and within that its project's, if it has one.
std::string folder_of_record(const Record& record);

/// What a record with a generated id is named after: its title, or else its text.
const std::string& naming_text(const Record& record);

/// Whether the file has the name that Memoor makes from this text, with or without a dash and four random letters.
bool is_named_after(std::string_view path, std::string_view text);

/// If Memoor named the file after the text of `before`, the path with the words of `after` in their place. It keeps the
/// random letters, so that two devices which make the same change choose the same name.
std::optional<std::string> renamed_path(std::string_view path, const Record& before, const Record& after);

}  // namespace memoor
