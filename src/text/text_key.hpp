#pragma once

#include "support/crypto.hpp"
#include "support/text.hpp"

namespace memoor {

/// A hash of the exact text, ignoring only Unicode composition and outer white space. Ids in users' vaults are made
/// from this hash, so it must never change.
inline std::string text_key(std::string_view content) { return sha256(compose(trim(content))).substr(0, 32); }

}  // namespace memoor
