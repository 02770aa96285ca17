#pragma once

#include <string>

namespace memoor {

/// Whether a name matches a shell pattern with `*`, `?` and `[...]`. A slash is an ordinary character.
bool matches_wildcard(const std::string& pattern, const std::string& name);

}  // namespace memoor
