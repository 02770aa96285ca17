#pragma once

// How private a text is, by its header, the policy and what the ledger remembers.

#include "vault/view.hpp"

namespace memoor::vault {

/// What the ledger may go by for a version in a file of this side.
Result<PrivacyLedger::Evidence> evidence_for(View& view, Side side, const Version& version);

/// A file's version as it counts now.
Result<Record> judged(View& view, Side side, const Version& version);

/// The same for a version in the history or in a transaction, which is no less private than its record is today.
Result<Record> judged_in_hindsight(View& view, const Version& version);

/// The same as `judged`, given what the ledger has answered.
Result<Record> with_kept_level(View& view, const Version& version, Privacy kept);

/// The level that a version would have if nothing were remembered.
Privacy level_as_written(const Version& version, const Policy& policy);

/// Whether the record's own text keeps it out of Git, and no mere fault in it.
inline bool is_marked_private(const Stored& stored, const Policy& policy) {
  return !stored.version.fault && policy.keeps_out_of_git(stored.version.record.privacy);
}

/// What the ledger is shown of a page: its records, or the page as one note if none can be read.
std::vector<Version> versions_to_judge(const std::string& path, std::string_view text);

/// Whether an id names a record that must stay out of the vault's Git, or did.
Result<bool> is_private_id(View& view, const std::string& id);

/// Whether a field names such a record, and Git has never had that record.
Result<bool> names_private_record(View& view, Record record);

/// Puts the ids of private records back in the place of their aliases.
Result<> resolve_aliases(View& view, Record& record);

/// Why a file of the vault must stay out of Git: it is private, it once was, or it names a private record.
Result<std::optional<Problem>> private_text_in(View& view, const std::string& path, std::string_view text);

}  // namespace memoor::vault
