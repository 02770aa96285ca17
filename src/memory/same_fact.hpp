#pragma once

// Whether two records with the same words are the same fact: the same user, subject and time.

#include "record/transaction.hpp"
#include "vault/view.hpp"

namespace memoor {

/// The scope itself first. `user` and `global` are recalled together, so each is also compared with the other.
std::vector<std::string> scopes_compared_with(const std::string& scope);

/// Whether they are one user's, in scopes that are compared, and both or neither the notes of a session.
bool are_comparable(const Record& one, const Record& other);

/// A title can say whom a text is about. A title that only repeats words of the text is ignored.
bool same_subject(const Record& one, const Record& other);

/// Whether each has a title, and not the same.
bool differ_in_title(const Record& one, const Record& other);

/// Whether their titles name different subjects that the texts do not, as `Ann` and `Bob` do over `Born on 3 May`.
bool are_told_apart(const Record& one, const Record& other);

/// Whether a new record is about the same time as a stored one. `is_dated` says that its `recorded_at` was given.
bool same_time(const vault::StoredRecord& old, const Record& incoming, bool is_dated, Instant time);

/// False if they take effect at different times, or describe different occasions. Two lasting facts can share a time
/// whenever they were recorded.
bool may_share_time(const vault::StoredRecord& old, const Record& incoming, Instant time);

/// Adds the tags, aliases and links that only `incoming` has, but no link from the record to itself.
void add_list_items(Record& record, const Record& incoming);

/// The old record with the details that a repeat adds. No level is lowered, no expiry comes sooner and `recorded_at`
/// stays. A field with its default value adds nothing, unless it is in `requested`.
Record with_repeat(Record old, const Record& incoming, const FieldChanges& requested);

}  // namespace memoor
