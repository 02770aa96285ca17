#pragma once

#include <functional>

#include "vault/catalog.hpp"

namespace memoor::vault {

/// The names by which a wiki link can refer to the record, as `link_name` spells them: its id, its file's name, its
/// title and its aliases.
std::vector<std::string> wiki_names(const StoredRecord& stored);

/// Decides whether to list a record, given its user, scope, domain and privacy.
using RecordFilter = std::function<bool(std::string_view, std::string_view, std::string_view, Privacy)>;

/// References through a header field only, or through wiki links too.
enum class ReferenceKind { field, any };

/// The catalog's table of the names that each record has and the names that it refers to. It holds only digests.
/// Lists of keys give live records before retired ones, and the newest first.
class LinkIndex {
 public:
  explicit LinkIndex(sql::Database& database) : database_(database) {}

  /// For the writer: adds a record that has just got its key. Deleting the record deletes these rows too.
  Result<> add(const StoredRecord& stored);

  /// The record whose id has this digest.
  Result<std::optional<Key>> key_of(Digest id);
  /// The records that have this name as their id, their file's name or their title.
  Result<std::vector<Key>> keys_named(std::string_view name, const RecordFilter& accepts, size_t limit);
  Result<std::vector<Key>> keys_with_alias(std::string_view name, const RecordFilter& accepts, size_t limit);
  /// The records that may refer to this one.
  Result<std::vector<Key>> keys_referring_to(const StoredRecord& stored, ReferenceKind kind,
                                             const RecordFilter& accepts, size_t limit);
  /// Whether any record has a link of any kind to the name of this page.
  Result<bool> has_link_to(std::string_view path);

 private:
  /// What a name is to its record: its id, its file's name or title, an id in a field, a wiki link in its text, an
  /// alias, or any page that it links to.
  enum class Use : uint8_t { id, name, field, wiki_link, alias, page };
  Result<std::vector<Key>> find(std::span<const std::pair<Digest, Use>> names, const RecordFilter& accepts,
                                size_t limit);

  sql::Database& database_;
};

}  // namespace memoor::vault
