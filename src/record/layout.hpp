#pragma once

// Which paths of a vault hold records, and what they are called. Paths are relative, with `/`.

#include <optional>

#include "support/error.hpp"

namespace memoor {

inline constexpr std::string_view kIndexPath = "INDEX.md";
inline constexpr std::string_view kPolicyPath = "POLICY.md";
inline constexpr std::string_view kRetiredFolder = "superseded";

/// False for hidden folders, the logs and `transactions/`.
bool is_record_folder(std::string_view path);

bool is_markdown(std::string_view path);

/// Whether Windows reserves this case-folded file name for a device, as it does `con` and `nul.md`.
bool is_device_name(std::string_view folded);

/// True for a Markdown file in a record folder, other than a hidden one, `INDEX.md` and `POLICY.md`.
bool is_record_path(std::string_view path);

/// Checks a page that a transaction names, and returns its path in Unicode NFC. A path that could reach
/// anything but a record file, on any operating system, fails with `path_outside_vault`.
Result<std::string> parse_target(std::string_view text);

/// `projects` for `domains/projects.md` and all under `domains/projects/`; `decisions`, `sources` and `sessions` for
/// those folders; otherwise empty.
std::string domain_of_path(std::string_view path);

/// The folder for a domain's new records.
std::string folder_of_domain(std::string_view domain);

/// A readable file name, without extension, made from the start of the text: folded, never empty, at most 80 bytes,
/// and valid on Windows and macOS.
std::string file_stem(std::string_view text);

// These recognise editors' backups, and the conflict copies that sync tools such as Dropbox and Syncthing make.

/// Whether the name of the file, or of a folder above it, has a sync tool's conflict mark.
bool is_sync_copy(std::string_view path);

/// Whether an editor keeps the file as an earlier draft of a page.
bool is_editor_backup(std::string_view path);

/// The original's path, if this path looks like a copy. Ambiguous names such as `Health 2.md` count as copies too.
std::optional<std::string> original_of(std::string_view path);

inline const Message kSyncCopyAdvice = msg(
    "problem.sync_copy",
    "A sync tool left this copy after a conflict, so it is left out. Move what you need to the original, and delete "
    "it.");

}  // namespace memoor
