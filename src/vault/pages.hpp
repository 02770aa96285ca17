#pragma once

// Which files of a vault Memoor reads.

#include "git/repository.hpp"
#include "record/editor_files.hpp"
#include "record/policy.hpp"

namespace memoor::vault {

/// All pages, including skipped ones, and all files in the inbox. The lists are sorted and hold no symbolic links.
std::vector<std::string> list_pages(const Path& top);
std::vector<std::string> list_inbox(const Path& top);

inline const Message kLinkAdvice =
    msg("problem.link",
        "This is a link, and links are not followed. Move the notes here, or list it under `ignore` in POLICY.md.");

/// Whether a path is a symbolic link that may lead to pages. Memoor does not follow it.
bool may_link_to_pages(const Path& top, const std::string& path);
/// All such links, sorted.
std::vector<std::string> list_links(const Path& top);

/// The settings of the editors that use this folder.
EditorSettings editor_settings_in(const Path& top);

/// Whether any Markdown file lies under a folder.
bool has_pages(const Path& folder);

/// Whether a rule's path names a file or folder under `top`, in any letter case.
bool exists_in_any_case(const Path& top, const Path& path);

/// Whether `top` has a file or folder whose name differs only in case from the first part of `path`. On Windows and
/// macOS the two names would collide.
bool has_case_variant(const Path& top, std::string_view path);

/// Whether Memoor has set this folder up, on this device or another. False for an empty mount point.
bool holds_vault(const Path& folder);

/// A file's text, or nothing if the file is gone. An error's message can be shown as the file's problem.
Result<std::optional<std::string>> read_page(const Path& top, const std::string& path);

/// Whether Memoor does not read a page: it is a drawing or an editor's backup, or the policy or Git ignores it. A page
/// that Git ignores is still read if `head` has it, or if a folder rule names the ignored file or folder. `git` may be
/// null.
bool is_skipped(const std::string& path, const Policy& policy, const git::Repository* git, const git::Id& head);

/// Changes whenever the answers of `is_skipped`, or the rules on what to commit, may have changed. It misses a change
/// to a .gitignore in a subfolder.
std::string skip_rules_key(const Path& top, const Policy& policy, const git::Repository& git);

}  // namespace memoor::vault
