#pragma once

// Memoor signs no commit, and says so to those whose Git does. docs/reference/sync.md gives the reason.

#include "platform/files.hpp"

namespace memoor::git {

/// Whether `commit.gpgsign` is on for the repository in this folder, by its own settings, the user's or the system's.
bool asks_for_signatures(const Path& folder);

inline constexpr std::string_view kUnsignedNotice =
    "Git is set to sign commits (commit.gpgsign), but Memoor's own are not signed. Yours still are.";

}  // namespace memoor::git
