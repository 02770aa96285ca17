#pragma once

#include "access/client.hpp"
#include "memory/vault_reader.hpp"
#include "search/engine.hpp"

namespace memoor {

/// Up to `limit` live records that the caller may see and that may be on the same subject as a stored one, the nearest
/// first. A changed fact is often worded quite differently, so only the far-fetched are left out. It may embed text and
/// it takes a snapshot, so the caller must hold none, and must not be the writer.
Result<std::vector<vault::StoredRecord>> nearest_records(VaultReader& reader, search::Engine& engine,
                                                         const access::Client& caller,
                                                         const vault::StoredRecord& stored, size_t limit);

/// The records that a new one is compared with, among those that the caller may see.
search::Filter comparison_filter(const access::Client& caller, const Record& record, Instant time);

}  // namespace memoor
