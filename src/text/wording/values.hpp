#pragma once

#include "text/wording/term.hpp"

namespace memoor::wording {

/// Joins the terms of each number, quantity, date and time of day, and gives each value one normal spelling.
Terms join_values(Terms terms);

}  // namespace memoor::wording
