#pragma once

#include <mutex>
#include <span>
#include <string>

#include "access/client.hpp"
#include "sqlite/database.hpp"
#include "support/json_fwd.hpp"
#include "support/time.hpp"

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

/// `{time, caller, operation, target, result, transaction_id, revision}`.
Json to_json(const Attempt& attempt);

/// Every attempt made on this machine. Any thread may call it.
class AuditLog {
 public:
  static Result<std::unique_ptr<AuditLog>> open(const Path& file);

  /// A failure is logged and no more: by now the attempt has had its effect.
  void add(std::span<const Attempt> attempts);

  /// Runs `act` if the caller is an owner, and logs the attempt either way. `action` completes "This client may not …".
  template <class Act>
  auto as_owner(const Client& caller, std::string_view operation, std::string_view action, Act act) {
    auto result = require_role(caller, Role::owner, action).and_then(act);
    const Attempt attempt{.time = now(),
                          .caller = caller.name,
                          .operation = std::string(operation),
                          .result = std::string(result ? "applied" : name_of(result.error().code))};
    add({&attempt, 1});
    return result;
  }

  struct Search {
    std::optional<std::string> caller, target;
    /// Only attempts with a lower number.
    int64_t before = INT64_MAX;
    size_t limit = 0;
  };
  /// Newest first.
  Result<std::vector<Attempt>> find(const Search& search);

  Result<> forget_before(Instant time);

 private:
  std::mutex mutex_;
  sql::Database database_;
};

}  // namespace memoor::access
