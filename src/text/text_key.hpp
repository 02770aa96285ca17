#pragma once

#include <string>
#include <string_view>

#include "support/crypto.hpp"
#include "support/text.hpp"

namespace memoor {

/// Equal only for the very same text, but for Unicode composition and outer white space. Ids in users' vaults are made
/// from it, so it must never change.
inline std::string text_key(std::string_view content) { return sha256(compose(trim(content))).substr(0, 32); }

}  // namespace memoor
