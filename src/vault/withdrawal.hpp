#pragma once

// A withdrawal moves records, with their history, from the vault to the private store.

#include "vault/restoration.hpp"
#include "vault/store.hpp"
#include "vault/view.hpp"

namespace memoor::vault {

struct Withdrawal {
  /// The records as the vault has them now. Empty if nothing moves.
  std::vector<Version> records;
  /// One commit in the private store for each version, oldest first, and the pages after the last commit.
  std::vector<PlainCommit> private_commits;
  std::map<std::string, std::optional<std::string>> pages;
  /// The vault's pages without the records.
  std::vector<git::File> vault_files;
};

/// Plans the move of the records that these edits, made in the private store, would otherwise leave in the vault.
Result<Withdrawal> plan_withdrawal(View& view, Store& vault, Store& private_store, std::span<const Edit> edits);

/// Plans the removal of records that the private store already has, as after a crash between the two commits.
Result<Withdrawal> plan_unfinished_withdrawal(View& view, Store& vault);

/// A privacy mark that was written by hand is never committed, so other devices would go on serving the note. This
/// plans the commits that tell them: one for each such record that is still open in the remote's commit `published` and
/// has not been announced yet.
Result<std::vector<CommitMetadata>> plan_announcements(View& view, const git::Id& published);

/// Whether `plan_unfinished_withdrawal` would find a record.
Result<bool> has_unfinished_withdrawal(View& view);

}  // namespace memoor::vault
