#pragma once

#include <atomic>

#include "access/client.hpp"
#include "memory/vault_reader.hpp"
#include "search/engine.hpp"

namespace memoor {

/// Finds the conflicting pairs of a whole vault. It starts only when someone asks for conflicts, and examines each
/// record once, the newest first. Any thread may call it.
class ConflictFinder {
 public:
  static Result<std::unique_ptr<ConflictFinder>> open(const Path& file, VaultReader& reader, search::Engine& engine);
  ConflictFinder(sql::Database database, VaultReader& reader, search::Engine& engine)
      : database_(std::move(database)), reader_(reader), engine_(engine) {}

  /// Examines records until none is left or the time is used up.
  Result<> advance(std::chrono::milliseconds budget);
  bool is_unfinished() const { return unfinished_; }

  /// The pairs found so far that sort before this one, highest keys first. Their records may have changed since.
  using Pair = std::pair<vault::Key, vault::Key>;
  Result<std::vector<Pair>> pairs(Pair before, size_t limit);
  Result<> forget(Pair pair);
  /// Whether the two are a conflict as they are now: by their wording, or by a link between them.
  Result<bool> is_conflict(const vault::StoredRecord& one, const vault::StoredRecord& other) const;

  /// Remembers digests of the texts that were listed for a client.
  Result<> remember_shown(const access::Client& client, std::span<const vault::StoredRecord> records);
  /// The `digest_of_text` that was last listed for a client under this id. All owners are one person, so an owner that
  /// has never listed the record gets the digest from another owner's listing.
  Result<std::optional<int64_t>> shown(const access::Client& client, std::string_view id);
  static int64_t digest_of_text(const Record& record);

 private:
  Result<> examine(vault::Key key) REQUIRES(mutex_);
  Result<> add_linked_pairs();
  /// Gives false if there was nothing left.
  Result<bool> examine_some() REQUIRES(mutex_);

  Mutex mutex_;
  sql::Database database_ GUARDED_BY(mutex_);
  /// The links whose pairs have been added.
  std::shared_ptr<const std::vector<search::Link>> links_ GUARDED_BY(mutex_);
  VaultReader& reader_;
  search::Engine& engine_;
  std::atomic<bool> unfinished_ = false;
};

}  // namespace memoor
