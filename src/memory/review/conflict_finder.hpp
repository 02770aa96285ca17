#pragma once

#include <atomic>
#include <mutex>

#include "access/client.hpp"
#include "memory/vault_reader.hpp"
#include "search/engine.hpp"

namespace memoor {

/// Finds the clashing pairs of a whole vault. It works only once someone has asked for them, on each record once, the
/// newest first. Any thread may call it.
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

  /// Remembers, by digests, what these records said when they were listed for a client.
  Result<> note_shown(const access::Client& client, std::span<const vault::StoredRecord> records);
  /// The `digest_of_text` that was last listed for a client under this id. Owners are one person, so for one that has
  /// never listed it, it is what another was last given.
  Result<std::optional<int64_t>> shown(const access::Client& client, std::string_view id);
  static int64_t digest_of_text(const Record& record);

 private:
  Result<> examine(vault::Key key);
  /// Gives false if there was nothing left.
  Result<bool> examine_some();

  std::mutex mutex_;
  sql::Database database_;
  VaultReader& reader_;
  search::Engine& engine_;
  std::atomic<bool> unfinished_ = false;
};

}  // namespace memoor
