#pragma once

// Transactions as their commits have them, told to a caller.

#include "access/client.hpp"
#include "memory/results.hpp"
#include "vault/view.hpp"

namespace memoor {

/// One diff for each step. A record that several steps change is shown whole in the first.
std::vector<std::string> diffs_of(std::span<const vault::Step> steps, std::span<const vault::Edit> edits);

/// The first edit whose record is no longer as the edit found it.
Result<std::optional<vault::Edit>> first_stale(vault::View& view, std::span<const vault::Edit> edits);

/// The same for a transaction that does not exist and one that is hidden.
[[nodiscard]] std::unexpected<Error> no_such_transaction(std::string_view id);

/// Less the steps that the caller may not see.
Result<TransactionSummary> summary_for(vault::View& view, const access::Client& caller,
                                       const vault::TransactionInfo& entry);
Result<Receipts> receipts_for(vault::View& view, const access::Client& caller, const vault::TransactionInfo& entry);

/// Adds what to tell of a record that has moved from the vault to the private store.
Result<> note_withdrawal(vault::View& view, Receipt& receipt);

/// Nothing if there is no edit, or the caller is not an owner.
std::optional<Change> change_for(vault::View& view, const access::Client& caller, const vault::Edit* edit);

}  // namespace memoor
