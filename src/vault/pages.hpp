#pragma once

// Which files of a vault Memoor reads.

#include "git/repository.hpp"
#include "record/policy.hpp"

namespace memoor::vault {

/// Every page, those that are skipped included, and every file in the inbox. Sorted, and without links.
std::vector<std::string> list_pages(const Path& top);
std::vector<std::string> list_inbox(const Path& top);

/// Whether any Markdown file lies under a folder.
bool has_pages(const Path& folder);

/// Whether a rule's path names a file or folder under `top`, in any letter case.
bool has_place(const Path& top, const Path& path);

/// A file's text, or nothing if it is gone. The error's message is fit to be listed as the file's problem.
Result<std::optional<std::string>> read_page(const Path& top, const std::string& path);

/// Whether a page is left alone: a drawing, an editor's backup, or ignored by the policy or by Git. What Git ignores is
/// read all the same if `head` has it, or a folder rule names something ignored that holds it. `git` may be null.
bool is_skipped(const std::string& path, const Policy& policy, const git::Repository* git, const git::Id& head);

/// Changes whenever `is_skipped` or the choice of what to commit may, but for a .gitignore below the top.
std::string skipping_key(const Path& top, const Policy& policy, const git::Repository& git);

}  // namespace memoor::vault
