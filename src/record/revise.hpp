#pragma once

#include "record/transaction.hpp"

namespace memoor {

/// Applies a transaction's `content`, `new_value` and `old_value` to a record's text. Refuses an ambiguous change.
Result<std::string> revise_content(std::string_view current, const Transaction& transaction);

}  // namespace memoor
