#pragma once

#include <optional>
#include <string>

#include "platform/files.hpp"

namespace memoor::vault {

/// The POLICY.md for an existing folder that Memoor opens for the first time, which is called adopting it. Gives
/// nothing if the folder has neither a history nor notes.
std::optional<std::string> policy_for_adopting(const Path& top, bool has_history);

/// Whether a POLICY.md sets anything that Memoor knows. If not, it was written for another purpose.
bool sets_policy(std::string_view text);

/// Whether `top` has a file or folder whose name differs only in case from the first part of `path`. On Windows and
/// macOS the two names would collide.
bool has_case_variant(const Path& top, std::string_view path);

/// Whether Memoor has set this folder up, on this device or another. False for an empty mount point.
bool holds_vault(const Path& folder);

}  // namespace memoor::vault
