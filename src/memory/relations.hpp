#pragma once

// Follows the links between records. A record that the caller may not see is treated as missing.

#include "access/client.hpp"
#include "record/links.hpp"
#include "vault/view.hpp"

namespace memoor {

struct LinkedRecord {
  Relation relation = Relation::depends_on;
  vault::StoredRecord other;
};

/// The records that a link may mean, the likeliest first. Only a wiki link can have several, and they all belong to the
/// user of `from`. Aliases count only if no record has the name as its id, its file's name or its title.
Result<std::vector<vault::StoredRecord>> targets_of(vault::View& view, const access::Client& caller, const Record& from,
                                                    const Link& link);

/// The records that this record links to. A wiki link to a page of several records gives none of them.
Result<std::vector<LinkedRecord>> outgoing_links(vault::View& view, const access::Client& caller, const Record& record);
/// The same, but only the record's dependencies and its source.
Result<std::vector<LinkedRecord>> dependencies_of(vault::View& view, const access::Client& caller,
                                                  const Record& record);

/// The links to this record, from up to `limit` other records. From a retired record, only supersession links count.
Result<std::vector<LinkedRecord>> incoming_links(vault::View& view, const access::Client& caller,
                                                 const vault::StoredRecord& stored, size_t limit);

/// The record itself if it is live, or else the live record that has replaced it, if any.
Result<std::optional<vault::StoredRecord>> live_version_of(vault::View& view, const access::Client& caller,
                                                           vault::StoredRecord stored);

/// Whether a record may name another in `superseded_by`. It may not if that would betray a more private record.
bool may_name_successor(const vault::StoredRecord& stored, const vault::StoredRecord& successor);

/// The retired records that name this one in `superseded_by`, the newest first.
Result<std::vector<vault::StoredRecord>> predecessors_of(vault::View& view, const access::Client& caller,
                                                         const vault::StoredRecord& stored, size_t limit);

/// If a dependency of a live record has changed since the record last changed, gives the dependency's text from that
/// time. A text with the same words counts as unchanged.
Result<std::optional<std::string>> text_before_change(vault::View& view, const vault::StoredRecord& stored,
                                                      const LinkedRecord& reason);

/// A sentence for a receipt that names the records that depend on this one, if there are any.
Result<std::optional<std::string>> dependents_note(vault::View& view, const access::Client& caller,
                                                   const vault::StoredRecord& stored);

/// When a record was recorded or last updated.
Instant last_updated_at(const vault::StoredRecord& stored);

}  // namespace memoor
