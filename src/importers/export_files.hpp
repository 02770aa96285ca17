#pragma once

// Tells the files of other programs by their names. A name is from the top of its folder or archive.

#include <string_view>

namespace memoor::importers {

/// Such as `conversations-000.json`, in any folder.
bool has_export_name(std::string_view name);

/// Whether an export has such a file at just this place: at its top, in one of its parts, or in an archive inside it.
bool is_at_export_place(std::string_view name);

/// Such as `memories-000.zip`, one of the archives that Claude's export comes in.
bool is_export_part(std::string_view name);

/// The hidden files that coding agents read in a checkout, such as `.claude/memory/db.md`.
bool is_hidden_agent_file(std::string_view name);
/// Whether a hidden folder, or a folder under one, can hold such files.
bool may_hold_agent_files(std::string_view folder);

}  // namespace memoor::importers
