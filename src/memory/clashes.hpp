#pragma once

#include <atomic>
#include <mutex>

#include "access/client.hpp"
#include "search/engine.hpp"
#include "vault/vault.hpp"

namespace memoor {

/// Whether two records that both hold now seem to contradict each other, and nobody has said that both are true.
bool seem_to_clash(const vault::StoredRecord& one, const vault::StoredRecord& other, Instant time);

/// Finds the clashing pairs of a whole vault. It works only once someone has asked for them, on each record once, the
/// newest first. Any thread may call it.
class ClashFinder {
 public:
  static Result<std::unique_ptr<ClashFinder>> open(const Path& file, vault::Vault& vault, search::Engine& engine);
  ClashFinder(sql::Database database, vault::Vault& vault, search::Engine& engine)
      : database_(std::move(database)), vault_(vault), engine_(engine) {}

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
  vault::Vault& vault_;
  search::Engine& engine_;
  std::atomic<bool> unfinished_ = false;
};

}  // namespace memoor
