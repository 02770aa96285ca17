#pragma once

// Following the links between records. A record that the caller may not see is one that does not exist.

#include "access/client.hpp"
#include "record/links.hpp"
#include "vault/view.hpp"

namespace memoor {

struct Tie {
  Relation relation = Relation::depends_on;
  vault::StoredRecord other;
};

/// The records that a link may mean, the likeliest first. Only a wiki link can mean several, and only its own user's.
Result<std::vector<vault::StoredRecord>> targets_of(vault::View& view, const access::Client& caller, const Record& from,
                                                    const Link& link);

/// What a record names. A wiki link to a page of several records is no tie to any of them.
Result<std::vector<Tie>> ties_from(vault::View& view, const access::Client& caller, const Record& record);
/// Only its dependencies and its source.
Result<std::vector<Tie>> reasons_for(vault::View& view, const access::Client& caller, const Record& record);

/// What names a record, from up to `limit` others. Of a retired record's links, only its supersession counts.
Result<std::vector<Tie>> ties_to(vault::View& view, const access::Client& caller, const vault::StoredRecord& stored,
                                 size_t limit);

/// The record that holds now in this one's place: itself, or the last of those that replaced it.
Result<std::optional<vault::StoredRecord>> present_form(vault::View& view, const access::Client& caller,
                                                        vault::StoredRecord stored);

/// Whether a record that holds now rests on something that is no longer as it was when the record last changed. If so,
/// gives what the reason said then. The same words are no change.
Result<std::optional<std::string>> former_text(vault::View& view, const vault::StoredRecord& stored, const Tie& reason);

/// A sentence for a receipt that names the records resting on this one, if there are any.
Result<std::optional<std::string>> dependents_note(vault::View& view, const access::Client& caller,
                                                   const vault::StoredRecord& stored);

/// When a record was recorded or last updated.
Instant touched_at(const vault::StoredRecord& stored);

}  // namespace memoor
