#pragma once

#include <atomic>
#include <set>
#include <span>

#include "access/client.hpp"
#include "sqlite/database.hpp"
#include "support/mutex.hpp"

namespace memoor::access {

/// One attempt, applied or not. It never holds a record's text or a token.
struct Attempt {
  /// Its place in the log.
  int64_t number = 0;
  Instant time;
  /// The client's name; empty if the token was not accepted.
  std::string caller;
  /// `ADD`, `APPROVE`, `CLIENT_REVOKE` and so on.
  std::string operation;
  /// The id of a record, or the name of a client.
  std::string target;
  /// `applied`, `pending`, `rejected`, `preview`, `duplicate`, `discarded`, or the code of the refusal.
  std::string result;
  std::string transaction_id;
  std::string revision;
};

/// Every attempt made on this machine. Any thread may call it.
class AuditLog {
 public:
  static Result<std::unique_ptr<AuditLog>> open(const Path& file);

  /// A failure to write is only logged, because the attempt has already had its effect.
  void add(std::span<const Attempt> attempts);
  void add(std::string_view caller, std::string_view operation, std::string_view target,
           std::string_view result = "applied");
  /// Logs a credential that was not accepted, at most once a second, so that a flood cannot fill the log. `caller` is
  /// the credential's former owner, or empty.
  void add_unauthorized(std::string_view caller, std::string_view operation);

  /// Runs `act` if the caller is an owner, and logs the attempt either way. `action` completes "This client may not …".
  template <class Act>
  auto as_owner(const Client& caller, std::string_view operation, std::string_view action, Act act) {
    auto result = require_role(caller, Role::owner, action).and_then(act);
    add(caller.name, operation, "", result ? "applied" : name_of(result.error().code));
    return result;
  }

  struct Search {
    std::optional<std::string> caller, target;
    /// Only attempts with a lower number.
    int64_t before = INT64_MAX;
    size_t limit = 0;
  };
  /// For owners. Newest first.
  Result<std::vector<Attempt>> find(const Client& caller, const Result<Search>& request);

  Result<> forget_before(Instant time);

  // For a purge. These use a connection of their own, whose changes survive a power cut.

  /// The record id and transaction id of each accepted write.
  Result<std::vector<std::pair<std::string, std::string>>> written_targets() const;
  /// Replaces these record ids and transaction ids with `purged`. The attempts themselves stay.
  Result<> erase(const std::set<std::string>& names) const;

 private:
  Path file_;
  Mutex mutex_;
  sql::Database database_ GUARDED_BY(mutex_);
  std::atomic<Instant> last_unauthorized_;
};

}  // namespace memoor::access
