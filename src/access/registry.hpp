#pragma once

#include <atomic>
#include <functional>
#include <set>

#include "access/client.hpp"
#include "sqlite/database.hpp"
#include "support/mutex.hpp"

namespace memoor::access {

/// The clients, the hashes of their tokens, and the switch that pauses writes. A change is on the disk, and in force,
/// when its call returns. Any thread may call it.
class Registry {
 public:
  static Result<std::unique_ptr<Registry>> open(const Path& file);

  /// The client that the token was given to, even if it is revoked or has expired since.
  Result<std::optional<Client>> client_of_token_hash(std::string_view hash);

  /// Notes that the client was just used, to the minute.
  void touch(const Client& client, Instant time);

  /// Both return the new token. The name of a revoked client can be used again, and then gets the next number.
  Result<std::string> add(Client client);
  Result<std::string> rotate(std::string_view name);

  Result<Client> change(std::string_view name, const std::function<Result<Client>(Client)>& changed);
  Result<Client> revoke(std::string_view name);
  /// Finds a client by its name, with or without its number.
  Result<Client> named(std::string_view name);
  /// The same, or the client `local`, which has no token.
  Result<Client> named_or_local(std::string_view name);
  /// Whether this client was revoked, even if a newer client now has its listed name.
  bool is_revoked(const Client& client);
  Result<std::vector<Client>> all();

  // Single records that are kept from a client. `client` is the name that it writes under.

  Result<std::vector<std::string>> withheld_from(std::string_view client);
  /// Each client, with a record's id.
  Result<std::vector<std::pair<std::string, std::string>>> all_withheld();
  Result<> set_withheld(std::string_view client, std::string_view record, bool is_withheld);
  /// For a purge: leaves no trace of these ids.
  Result<> erase_withheld(const std::set<std::string>& records);

  bool paused() const { return paused_; }
  /// Fails with `writes_paused` while writes are paused.
  Result<> refuse_if_paused() const;
  Result<> set_paused(bool paused);

 private:
  Result<> save(const Client& client) REQUIRES(mutex_);

  RecursiveMutex mutex_;
  sql::Database database_ GUARDED_BY(mutex_);
  std::atomic<bool> paused_ = false;
};

}  // namespace memoor::access
