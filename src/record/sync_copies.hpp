#pragma once

// The copies that Dropbox, Syncthing and their like leave beside a file that two devices changed, and editors' drafts.

#include <optional>
#include <string>
#include <string_view>

namespace memoor {

/// Whether a sync tool has clearly named the file, or a folder that holds it.
bool is_sync_copy(std::string_view path);

/// Whether an editor keeps the file as an earlier draft of a page.
bool is_editor_backup(std::string_view path);

/// The path of which this one may be a copy. It also goes by names that people use too, such as `Health 2.md`.
std::optional<std::string> original_of(std::string_view path);

inline constexpr std::string_view kSyncCopyAdvice =
    "A sync tool left this copy after a conflict, so it is left out. Move what you need to the original, and delete "
    "it.";

}  // namespace memoor
