#pragma once

#include "memory/results.hpp"
#include "vault/view.hpp"

namespace memoor {

/// The day that a record's relative dates count from. Nothing if it is undated, or if its text was changed on a later
/// day, since its `tomorrow` may then be from either.
Result<std::optional<Day>> day_said(vault::View& view, const vault::StoredRecord& stored);

/// What the relative dates in a memory's text meant, such as `明天=2026-12-31`. Mostly empty. It is one line that is
/// safe in any label, since it has only date words.
std::string relative_dates(const Memory& memory);

}  // namespace memoor
