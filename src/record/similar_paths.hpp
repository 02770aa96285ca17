#pragma once

// Finds paths that a folder rule does not cover, but that its author probably meant it to cover.

#include <optional>
#include <string>
#include <string_view>

namespace memoor {

/// The folder above `page` that is named like a copy of the rule's, such as `Diary 2` or `Diary (1)` for `Diary`.
std::optional<std::string> find_numbered_copy(std::string_view page, std::string_view rule_path);

/// For a rule that matches nothing: `page`, or a folder above it, if the rule was probably meant for that path. It
/// has the rule's name in another folder, or its name differs from the rule's only by `.md` or by a typo.
std::optional<std::string> find_intended_path(std::string_view page, std::string_view rule_path);

}  // namespace memoor
