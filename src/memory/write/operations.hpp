#pragma once

// What each of the four operations does to a draft. Each adds exactly one step to it.

#include "memory/write/draft.hpp"
#include "memory/write/repeats.hpp"

namespace memoor {

/// The record that an `ADD` asks for, with every default filled in but its id.
Record new_record(const access::Client& caller, const Transaction& transaction, const Policy& policy, Instant time);

Result<> draft_addition(Draft& draft, const Transaction& transaction, std::span<const Candidate> candidates,
                        MergeMode mode);

/// `UPDATE`, `SUPERSEDE` or `ARCHIVE`.
Result<> draft_change(Draft& draft, const Transaction& transaction);

/// Changes a record in place. If `after` changes nothing, the outcome is `duplicate`.
Result<> update(Draft& draft, const vault::StoredRecord& existing, Record after, const Transaction& transaction,
                Outcome outcome);

/// The record that replaces an archived one.
struct Successor {
  /// Empty if there is none.
  std::string id;
  /// When it took over, if that may differ from its own date.
  std::optional<Timestamp> since;
};
Result<> archive(Draft& draft, const vault::StoredRecord& existing, const std::string& source,
                 const std::string& reason, const Successor& successor = {});

/// Fails unless `id` leads to a record other than `archived` that the caller may see and that is not retired.
/// Otherwise, archiving in its favour would leave neither fact.
Result<> check_successor(Draft& draft, const std::string& archived, const std::string& id);

}  // namespace memoor
