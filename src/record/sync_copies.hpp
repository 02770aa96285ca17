#pragma once

// Recognises editors' backups, and the conflict copies that sync tools such as Dropbox and Syncthing make.

#include <optional>
#include <string>
#include <string_view>

namespace memoor {

/// Whether the name of the file, or of a folder above it, has a sync tool's conflict mark.
bool is_sync_copy(std::string_view path);

/// Whether an editor keeps the file as an earlier draft of a page.
bool is_editor_backup(std::string_view path);

/// The original's path, if this path looks like a copy. Ambiguous names such as `Health 2.md` count as copies too.
std::optional<std::string> original_of(std::string_view path);

inline constexpr std::string_view kSyncCopyAdvice =
    "A sync tool left this copy after a conflict, so it is left out. Move what you need to the original, and delete "
    "it.";

}  // namespace memoor
