#pragma once

#include "text/wording/term.hpp"

namespace memoor::wording {

/// The terms for a word or phrase in the lexicon, which lists the words that the rules need. Empty for other text.
Phrase look_up(std::string_view text);

/// The term for a month from 1 to 12.
Term month_term(int month);

/// Whether a longer phrase in the lexicon starts with these whole words or characters.
bool is_phrase_prefix(std::string_view text);

/// Stems a lower-case English word. Different words can get the same key, as `car` and `care` do.
Term stem_word(std::string_view word);

/// Whether two keys rule each other out.
bool are_opposites(std::string_view one, std::string_view other);
bool has_opposite(std::string_view key);

}  // namespace memoor::wording
