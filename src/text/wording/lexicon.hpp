#pragma once

#include "text/wording/term.hpp"

namespace memoor::wording {

/// What a word or phrase that the rules for clashes turn on stands for. Empty for other text.
Phrase look_up(std::string_view text);

/// Whether a longer entry starts with these whole words or characters.
bool starts_entry(std::string_view text);

/// A lower-case English word as a term, its ending set apart. Different words can share a key, as `car` and `care` do.
Term inflected(std::string_view word);

/// Whether two keys rule each other out.
bool are_opposites(std::string_view one, std::string_view other);
bool has_opposite(std::string_view key);

}  // namespace memoor::wording
