#pragma once

// Taking a purged record's names out of the audit log in this file, which may be open.

#include <set>

#include "sqlite/database.hpp"

namespace memoor::access {

/// Each record that a write was accepted for, with the transaction.
Result<std::vector<std::pair<std::string, std::string>>> written_targets(const Path& file);

/// The attempts stay, with `purged` in place of any record or transaction of these names.
Result<> erase_from_audit(const Path& file, const std::set<std::string>& names);

}  // namespace memoor::access
