#pragma once

// The catalog is a SQLite index of the files and commits of both repositories. It can be deleted and rebuilt at any
// time. `View` reads it; `RecordIndexer`, `HistoryIndexer` and `HandEditTracker` write it.

#include <array>

#include "sqlite/database.hpp"
#include "vault/edit.hpp"

namespace memoor::vault {

/// The two repositories: the user's vault, and the one in `state/private` for text that must stay out of the vault.
enum class RepoId : uint8_t { vault, private_store };
inline constexpr std::array kRepos = {RepoId::vault, RepoId::private_store};

template <class T>
struct PerRepo : std::array<T, kRepos.size()> {
  auto& operator[](this auto& self, RepoId repo) { return self.at(static_cast<size_t>(repo)); }
};

/// Identifies one version of one record in the catalog. Keys rise, and are never used again.
using Key = int64_t;

/// A short hash, which is stored where the name or text itself must not be.
using Digest = int64_t;
Digest digest_of(std::string_view text);

/// A record as the catalog holds it.
struct StoredRecord {
  Key key = 0;
  /// A hash of the record's text, location, privacy and proposal.
  int64_t stamp = 0;
  RepoId repo = RepoId::vault;
  Version version;
  /// The record after the policy and the privacy ledger have been applied.
  Record record;
  /// When the record was made, or else when its file was first seen.
  Instant time;
  /// Set while the record awaits approval: the id of the transaction, and the client that proposed it.
  std::string proposal, audience;
};

/// Opens the catalog, and makes a new one if it is missing, damaged or of another version.
Result<sql::Database> open_catalog(const Path& file);

Result<> set_catalog_setting(sql::Database& catalog, std::string_view name, std::string_view value);

/// An enum as the catalog stores it.
template <class E>
  requires std::is_enum_v<E>
int64_t number_of(E value) {
  return static_cast<int64_t>(value);
}

template <class T>
std::optional<T> first_of(std::vector<T> rows) {
  return rows.empty() ? std::nullopt : std::optional(std::move(rows.front()));
}

}  // namespace memoor::vault
