#pragma once

// What each of the four operations does to a draft. Each notes exactly one line in it.

#include "memory/write/draft.hpp"
#include "memory/write/repeats.hpp"

namespace memoor {

/// The record that an `ADD` asks for, with every default filled in but its id.
Record new_record(const access::Client& caller, const Transaction& transaction, const Policy& policy, Instant time);

Result<> draft_addition(Draft& draft, const Transaction& transaction, std::span<const Candidate> candidates,
                        MergeMode mode);

/// `UPDATE`, `SUPERSEDE` or `ARCHIVE`.
Result<> draft_change(Draft& draft, const Transaction& transaction);

/// Puts `after` in the place of `held`, and keeps the old version under a dated id.
Result<> supersede(Draft& draft, const vault::StoredRecord& held, Record after, const Transaction& transaction);
Result<> update(Draft& draft, const vault::StoredRecord& held, Record after, const Transaction& transaction,
                Outcome outcome);
/// `successor` is the id of a record that takes its place, if one does.
Result<> archive(Draft& draft, const vault::StoredRecord& held, const std::string& source, const std::string& reason,
                 const std::string& successor = {});

}  // namespace memoor
