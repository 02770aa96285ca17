#pragma once

// The catalog's table of names: those that each record goes by, and those that it refers to. It holds only hashes.

#include <functional>

#include "vault/fingerprint.hpp"
#include "vault/view.hpp"

namespace memoor::vault {

/// Enters a record that has just been given its key. Its rows go when it does.
Result<> enter_names(sql::Database& database, const Stored& stored);

/// The record whose id has this digest.
Result<std::optional<Stored>> find_by_digest(View& view, Digest id);

/// The names by which a wiki link can mean the record, as `link_name` spells them: its id, its file's name, its title
/// and its aliases.
std::vector<std::string> wiki_names(const Stored& stored);

/// Whether to take a record, given its user, scope, domain and privacy.
using Admits = std::function<bool(std::string_view, std::string_view, std::string_view, Privacy)>;

/// The keys of the records that have one of the `wiki_names`. Those that are not retired come first, the newest first.
Result<std::vector<Key>> keys_named(View& view, std::string_view name, const Admits& admits, size_t limit);

/// The same for those that may refer to the record: by a field, or also by a wiki link.
enum class Referring { by_field, any_way };
Result<std::vector<Key>> keys_referring_to(View& view, const Stored& stored, Referring how, const Admits& admits,
                                           size_t limit);

/// The paths of the pages that hold no record.
Result<std::vector<std::string>> bare_pages(View& view);

/// How a record read at the last commit that changed another. Nothing if it is the same now, if it was not there then,
/// or if the other has edits that are not committed.
Result<std::optional<Version>> version_known_to(View& view, const Stored& reader, const Stored& stored);

}  // namespace memoor::vault
