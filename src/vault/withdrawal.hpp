#pragma once

// Moving records, with their history, from the vault to the private store.

#include "vault/store.hpp"
#include "vault/view.hpp"

namespace memoor::vault {

struct Withdrawal {
  /// The records as the vault has them now. Empty if nothing moves.
  std::vector<Version> records;
  /// One commit in the private store for each version, oldest first, and the pages as the last leaves them.
  std::vector<std::vector<git::File>> arrivals;
  std::map<std::string, std::optional<std::string>> pages;
  /// The vault's pages without the records.
  std::vector<git::File> departures;
};

/// What must move before these edits can be made in the private store.
Result<Withdrawal> plan_withdrawal(View& view, Store& vault, Store& state, std::span<const Edit> edits);

/// The same for committed records that the private store has already, as when a crash came between the two commits.
Result<Withdrawal> plan_unfinished_withdrawal(View& view, Store& vault);

/// A mark made by hand is never committed, so other devices would go on serving the note. These are the commits that
/// tell them, for the records that the remote has open at the commit `published` and that have not been announced yet.
Result<std::vector<Note>> plan_announcements(View& view, const git::Id& published);

/// Whether `plan_unfinished_withdrawal` would find any.
Result<bool> has_unfinished_withdrawal(View& view);

}  // namespace memoor::vault
