#pragma once

#include "access/audit_log.hpp"
#include "memory/vault_reader.hpp"
#include "sessions/turn_index.hpp"

namespace memoor::sessions {

struct PastWorkRequest {
  /// Empty gives the newest turns.
  std::string query;
  /// Empty leaves each to the caller's token. With no scope, every one is searched.
  std::string scope, user_id;
  bool cross_scope = false;
  size_t limit = 5;
};

struct FoundTurns {
  /// As `as_memory` gives them. A long turn is cut to its prompt and the passage that matched.
  std::vector<Memory> turns;
  search::Health index{search::IndexState::fresh};
};

/// What is being kept.
struct Keeping {
  /// Unset means for ever.
  std::optional<std::chrono::seconds> retention;
  bool is_on = true;
  std::vector<std::string> scopes_off;
};

/// Reads and deletes the kept turns, with the caller's rights. Any thread may call it.
class PastWork {
 public:
  PastWork(VaultReader& reader, TurnStore& store, TurnIndex& index, access::AuditLog& audit,
           std::optional<std::chrono::seconds> retention)
      : reader_(reader), store_(store), index_(index), audit_(audit), retention_(retention) {}

  Result<FoundTurns> search(const access::Client& caller, const PastWorkRequest& request) const;
  /// `id` is `turn:N`.
  Result<Memory> get(const access::Client& caller, std::string_view id) const;

  /// Notes that a tool has shown these records to the client, whose turns may now repeat them.
  void note_given(const access::Client& caller, std::span<const std::string> records) const;

  /// For owners. An empty scope stands for all.
  Result<Keeping> keeping(const access::Client& caller) const;
  Result<Keeping> set_keeping(const access::Client& caller, const std::string& scope, bool is_on) const;
  /// One turn by its id, or else those of a scope, or else all. Gives how many went.
  Result<size_t> forget(const access::Client& caller, std::string_view id, const std::string& scope) const;

  /// Erases the turns that are past their retention, and indexes the new ones.
  Result<> keep_up() const;

  /// For a purge, the turns that quote one of these texts, or that were given one of the records and share a word with
  /// it. Unless `dry_run` is set they are erased, and the other turns that were given one are closed.
  Result<size_t> purge(std::span<const std::pair<std::string, std::string>> versions, bool dry_run) const;
  /// Ends any purge. It erases the turns that were given a record which another device has purged.
  Result<> erase_traces() const;

 private:
  std::optional<Instant> expired_before() const;

  VaultReader& reader_;
  TurnStore& store_;
  TurnIndex& index_;
  access::AuditLog& audit_;
  std::optional<std::chrono::seconds> retention_;
};

}  // namespace memoor::sessions
