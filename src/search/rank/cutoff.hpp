#pragma once

#include "search/rank/signals.hpp"

namespace memoor::search {

/// For each candidate, how far it is above the default cut-off, or below it if negative, in units of a cosine. Fusion
/// only compares candidates with each other; the margins say whether a candidate is relevant at all.
std::vector<float> cutoff_margins(const Signals& signals);

}  // namespace memoor::search
