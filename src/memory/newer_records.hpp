#pragma once

// The search engine links a record to newer ones on its subject. These decide what such a link means for a caller.

#include "access/client.hpp"
#include "search/engine.hpp"
#include "vault/view.hpp"

namespace memoor {

struct NewerRecord {
  vault::StoredRecord stored;
  /// See `search::Link::is_conflict`.
  bool is_conflict = false;
};

/// Whether a link still stands between the records as they are now: both are in force, and nobody has said that both
/// are true.
bool may_outdate(const vault::StoredRecord& newer, const vault::StoredRecord& older, Instant time);

/// The few records that likely outdate this one, the likeliest first. Those that the caller may not see are left out.
Result<std::vector<NewerRecord>> newer_records(vault::View& view, search::Engine& engine, const access::Client& caller,
                                               const vault::StoredRecord& older);

/// Whether the owner should be asked to retire the older record. That is so if the newer one's words announce a change.
/// It is also so if the newer one is more private, since some clients then get the older one alone.
bool needs_review(const search::Link& link, const vault::StoredRecord& older, const vault::StoredRecord& newer,
                  Instant time);

}  // namespace memoor
