#pragma once

#include <optional>
#include <string>

#include "platform/files.hpp"

namespace memoor::vault {

/// The POLICY.md for a folder that Memoor meets for the first time. Nothing if the folder has neither a history nor
/// notes of its own, and so is not being adopted.
std::optional<std::string> policy_for_adopting(const Path& top, bool has_history);

/// Whether a POLICY.md sets anything that Memoor knows. If not, it was written for another purpose.
bool sets_policy(std::string_view text);

/// Whether the folder has a name that differs only in case from the one that this path starts with. On Windows and
/// macOS the two would be one.
bool has_twin(const Path& top, std::string_view path);

}  // namespace memoor::vault
