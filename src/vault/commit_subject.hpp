#pragma once

// The first line of a transaction's commit message.
//
// It tells no more of a record than the name of its file does. So whatever a purge does to that name, it does to the
// subject too.

#include "vault/commit_metadata.hpp"
#include "vault/edit.hpp"

namespace memoor::vault {

/// For `CommitMetadata::headline`: the opening words of the first record that the transaction changes.
std::string headline_of(const CommitMetadata& metadata, std::span<const Edit> edits);

/// Such as `Add "Ann is allergic to nuts"`, or `Archive alpha-deadline and 2 more`.
std::string subject_of(const CommitMetadata& metadata);

/// The headline in a subject. Empty if it has none.
std::string headline_in(std::string_view subject);

}  // namespace memoor::vault
