#pragma once

#include "record/policy.hpp"

namespace memoor {

/// Raise it, and `memoor_format` in the starter policy, with any change that an older Memoor would misread.
inline constexpr int kVaultFormat = 1;

/// Refuses the text of a POLICY.md whose `memoor_format` is above `kVaultFormat`. The default is format 1.
Result<> check_vault_format(std::string_view policy);

/// Reads the front matter of POLICY.md. A missing key keeps its default. Unlike a note's header it is read strictly,
/// because a wrong guess could expose private notes: anything unknown is an error that names the line.
Result<Policy> parse_policy(std::string_view text);

}  // namespace memoor
