#pragma once

#include "text/wording/term.hpp"

namespace memoor::wording {

/// Whether the two are the same statement with a different value or the opposite sense.
bool contradict(Phrase older, Phrase newer);

}  // namespace memoor::wording
