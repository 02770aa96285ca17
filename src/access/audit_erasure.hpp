#pragma once

// Removes the ids of purged records from the audit log. An `AuditLog` may have the same file open.

#include <set>

#include "sqlite/database.hpp"

namespace memoor::access {

/// The record id and transaction id of each accepted write.
Result<std::vector<std::pair<std::string, std::string>>> written_targets(const Path& file);

/// Replaces these record ids and transaction ids with `purged`. The attempts themselves stay.
Result<> erase_from_audit(const Path& file, const std::set<std::string>& names);

}  // namespace memoor::access
