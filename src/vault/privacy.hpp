#pragma once

// Deciding how private a text is, from its header, the policy and the privacy ledger.

#include "vault/view.hpp"

namespace memoor::vault {

/// Which evidence the ledger may use for a version in a file of this repository.
Result<PrivacyLedger::Evidence> evidence_for(View& view, RepoId repo, const Version& version);

/// The record of a file's version, with the policy and the ledger applied.
Result<Record> effective_record(View& view, RepoId repo, const Version& version);

/// The same for a version from the history or from a transaction. It is at least as private as its record is today.
Result<Record> effective_past_record(View& view, const Version& version);

/// The same as `effective_record`, for a caller that already has the ledger's answer.
Result<Record> with_kept_level(View& view, const Version& version, Privacy kept);

/// The level that a version would have without the ledger.
Privacy level_as_written(const Version& version, const Policy& policy);

/// Whether the record's own header keeps it out of Git. A level that comes from a fault in the header does not count.
inline bool is_marked_private(const StoredRecord& stored, const Policy& policy) {
  return !stored.version.fault && policy.keeps_out_of_git(stored.version.record.privacy);
}

/// The versions of a page that the ledger must see: its records, or the whole page as one note if none can be parsed.
std::vector<Version> versions_to_assess(const std::string& path, std::string_view text);

/// Whether an id names a record that must stay out of the vault's Git, or a former record that had to.
Result<bool> is_private_id(View& view, const std::string& id);

/// Whether a field of the record holds such an id, and the vault's history has never had that id.
Result<bool> names_private_record(View& view, Record record);

/// Replaces the aliases in a record's fields with the ids of the private records that they stand for.
Result<> resolve_aliases(View& view, Record& record);

/// Why a file of the vault must stay out of Git: it is private, it once was, or it names a private record.
Result<std::optional<Problem>> privacy_problem(View& view, const std::string& path, std::string_view text);

}  // namespace memoor::vault
