#pragma once

// Who made a version of a record, and when.

#include <map>

#include "vault/history_view.hpp"

namespace memoor::vault {

struct Origin {
  /// Unset if it is not known.
  std::optional<Instant> time;
  /// Empty unless a transaction made the version.
  std::string client, approved_by;
  /// Of the step that has the record as its subject. Every record of an undo has `undone`.
  std::string outcome;
};

/// The origins of all the versions that one commit made.
struct CommitOrigins {
  /// Of a record that is the subject of no step.
  Origin shared;
  std::map<std::string, Origin, std::less<>> by_id;

  Origin of(std::string_view id) const;
};
Result<CommitOrigins> origins_in(HistoryView& history, RepoId repo, const git::Id& commit);

/// Of the version that this commit gave the record. For a copy in the private store, that of the original.
Result<Origin> origin_of(HistoryView& history, RepoId repo, const git::Id& commit, std::string_view id);

/// The message, without its trailers, of a commit that copies a version to the private store. It keeps the origin,
/// since the vault's own commit may be purged.
std::string message_of_copy(const Origin& origin);

/// The same for a commit that restores a version from an export, and whether a message is one of those.
std::string message_of_restoration(const Origin& origin);
bool is_restoration(std::string_view message);

/// One line of JSON, as a commit's message holds an origin.
std::string serialize(const Origin& origin);

}  // namespace memoor::vault
