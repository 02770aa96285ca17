#pragma once

#include <span>

#include "search/ranking.hpp"
#include "search/text_store.hpp"

namespace memoor::search {

/// The documents close to the question that missed the cut-off, though each is newer than one that passed and seems to
/// contradict it. Without them an outdated fact would be given alone. They score as the last of `passed` does.
Result<std::vector<Ranked>> corrections(const Evidence& evidence, std::span<const Ranked> passed, TextStore& texts);

}  // namespace memoor::search
