#pragma once

// What a caller may see of the catalog, in the service's own types.

#include "access/client.hpp"
#include "memory/results.hpp"
#include "vault/view.hpp"

namespace memoor {

/// Neither retired nor expired.
bool is_live_at(const Record& record, Instant time);

/// A proposal is seen only by its author and by owners.
bool may_see(const access::Client& caller, const vault::StoredRecord& stored);

/// The record as its file has it now, if it is still there and the caller may see it.
Result<std::optional<vault::StoredRecord>> if_visible(vault::View& view, const access::Client& caller,
                                                      std::optional<vault::StoredRecord> stored);

/// The record with this id that the caller may see, or else a proposal of it.
Result<std::optional<vault::StoredRecord>> find_visible(vault::View& view, const access::Client& caller,
                                                        std::string_view id);

/// The whole id of the record that the caller may see and that has this handle. Any other text comes back unchanged, as
/// does the id of a visible record. Fails, naming the records, if several have the handle.
Result<std::string> resolve_handle(vault::View& view, const access::Client& caller, std::string_view id);

/// A selection of all that the caller may see.
vault::Selection selection_for(const access::Client& caller, Instant time);

/// The counts of the records that the caller may see.
Result<std::vector<vault::RecordCount>> visible_counts(vault::View& view, const access::Client& caller);

/// For a project scope that has no record yet, the similar scopes that the caller may see, the closest first. For any
/// other scope, nothing.
Result<std::optional<std::vector<std::string>>> scopes_like(vault::View& view, const access::Client& caller,
                                                            const std::string& scope);

/// The record as the caller is shown it, with its revision and its source.
Result<Memory> to_memory(vault::View& view, const access::Client& caller, vault::StoredRecord stored);

/// A hidden record gets the same error as one that does not exist.
[[nodiscard]] std::unexpected<Error> no_such_record(std::string_view id);

/// A `revision_conflict` whose `attachment` is the record as it is now, as a `Memory`.
[[nodiscard]] std::unexpected<Error> revision_conflict_error(vault::View& view, const access::Client& caller,
                                                             const std::optional<vault::StoredRecord>& current,
                                                             Message message, Message hint);

}  // namespace memoor
