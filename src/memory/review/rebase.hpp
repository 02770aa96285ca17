#pragma once

// Changes a proposal's edits before it is approved. Every step keeps its place in the list.

#include <map>

#include "memory/write/draft.hpp"

namespace memoor {

/// Drops all that the proposal does to a record. Its steps become `discarded`.
Result<> leave_out(vault::TransactionBody& body, const std::string& id);

/// A hash of the proposal's records as they are now.
Result<std::string> revision_of_records(vault::Vault& vault, const vault::TransactionBody& body);

/// Makes the change of each stale step again, on its record as it is now. What has changed meanwhile is kept, unless
/// the proposal changes it too, and a privacy level that was raised meanwhile is always kept. A record that was retired
/// or deleted comes back, unless the step archives it. `final_texts` has the ids of the records whose proposed text is
/// the owner's own, and so is not merged. Gives the repository that the edits now belong in.
Result<vault::RepoId> rebase(vault::Vault& vault, const access::Client& owner, vault::RepoId repo,
                             vault::TransactionBody& body, const std::map<std::string, std::string>& final_texts);

}  // namespace memoor
