#pragma once

// Builds summaries and receipts from the commits of transactions.

#include "access/client.hpp"
#include "memory/results.hpp"
#include "vault/view.hpp"

namespace memoor {

/// One diff for each step. A record that several steps change is shown whole in the first.
std::vector<std::string> diffs_of(std::span<const vault::Step> steps, std::span<const vault::Edit> edits);

/// The first edit whose record has changed since the edit was made.
Result<std::optional<vault::Edit>> first_stale(vault::View& view, std::span<const vault::Edit> edits);

/// The ids of the steps that write such a record.
Result<std::set<std::string>> stale_subjects(vault::View& view, const vault::TransactionBody& body);

/// Those of a transaction's edits whose records are not in `undone`, and are not back as they were before it.
Result<std::vector<vault::Edit>> not_yet_undone(vault::View& view, std::vector<vault::Edit> edits,
                                                const std::set<std::string>& undone);

/// A hidden transaction gets the same error as one that does not exist.
[[nodiscard]] std::unexpected<Error> no_such_transaction(std::string_view id);

/// Both leave out the steps that the caller may not see.
Result<TransactionSummary> summary_for(vault::View& view, const access::Client& caller,
                                       const vault::TransactionInfo& transaction);
Result<Receipts> receipts_for(vault::View& view, const access::Client& caller,
                              const vault::TransactionInfo& transaction);

/// What committing this body would do. Every receipt gets `revision`.
Result<Receipts> preview_for(vault::View& view, const access::Client& caller, vault::TransactionBody body,
                             const std::string& revision);

/// Adds the receipt's notes for a record that has moved from the vault to the private store.
Result<> add_withdrawal_notes(vault::View& view, Receipt& receipt);

/// Nothing if there is no edit, or the caller is not an owner.
std::optional<Change> change_for(vault::View& view, const access::Client& caller, const vault::Edit* edit);

}  // namespace memoor
