#pragma once

// Besides their words, what makes two records one fact: whose it is, what it is about and when it holds.

#include "record/transaction.hpp"
#include "vault/view.hpp"

namespace memoor {

/// The scope itself first. `user` and `global` are recalled together, so each is also compared with the other.
std::vector<std::string> scopes_compared_with(const std::string& scope);

/// Whether they are one user's, in scopes that are compared, and both or neither the notes of a session.
bool are_comparable(const Record& one, const Record& other);

/// A title can say whom a text is about. One that only repeats words of the text counts as none.
bool same_subject(const Record& one, const Record& other);

/// Whether each has a title, and not the same.
bool differ_in_title(const Record& one, const Record& other);

/// Whether a new record speaks of the time that a stored one does. `is_dated` says that its `recorded_at` was given.
bool same_time(const vault::StoredRecord& old, const Record& fresh, bool is_dated, Instant time);

/// False if they take effect at different times, or tell of different occasions. The dates on which two lasting facts
/// were written down do not set them apart.
bool may_share_time(const vault::StoredRecord& old, const Record& fresh, Instant time);

/// Adds the tags, aliases and links that only `fresh` has, but no link from the record to itself.
void add_list_items(Record& record, const Record& fresh);

/// The old record with all that a repeat of it adds. Nothing in it is lowered, shortened or dated anew. A field that
/// has its default value adds nothing, unless it is `named`.
Record with_repeat(Record old, const Record& fresh, const FieldChanges& named);

}  // namespace memoor
