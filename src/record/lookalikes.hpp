#pragma once

// Places that a folder rule does not name, though its author would expect it to cover them.

#include <optional>
#include <string>
#include <string_view>

namespace memoor {

/// The folder above `page` that is named like a copy of the rule's, such as `Diary 2` or `Diary (1)` for `Diary`.
std::optional<std::string> numbered_twin(std::string_view page, std::string_view rule_path);

/// The folder above `page`, or the page, for which a rule that matches nothing may be meant: one of that name in
/// another place, or one in that place whose name differs by `.md` or by a slip of the hand.
std::optional<std::string> likely_meant(std::string_view page, std::string_view rule_path);

}  // namespace memoor
