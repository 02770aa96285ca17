#pragma once

#include "text/wording/term.hpp"

namespace memoor::wording {

/// Tokenizes a text, normalizes its values and drops its stop words. The terms stay in order.
Terms read_terms(std::string_view text);

}  // namespace memoor::wording
