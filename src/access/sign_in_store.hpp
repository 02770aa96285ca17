#pragma once

#include <mutex>

#include "access/lifetimes.hpp"
#include "access/registry.hpp"
#include "access/tickets.hpp"
#include "sqlite/database.hpp"
#include "support/json_fwd.hpp"

namespace memoor::access {

/// A browser in which the owner is signed in.
struct SignIn {
  std::string id;
  std::string name;
  Instant created_at;
  Instant last_used_at;
  /// Of the owner client whose link led here, directly or through other sign-ins. Empty if the first link was made with
  /// no token.
  std::string token_hash;
};

/// `{id, name, created_at, last_used_at}`.
Json to_json(const SignIn& sign_in);

struct SignInLink {
  std::string code;
  Instant expires_at;
};

struct NewSignIn {
  SignIn sign_in;
  /// What the browser shows from now on. Only its hash is kept.
  std::string secret;
};

/// Sign-ins, on the disk, and the one-time links that lead to them, in memory. A link lasts only while whoever made it
/// could make another, and a sign-in only while the token behind it is an owner's. Any thread may call it.
class SignInStore {
 public:
  /// `registry` must outlive the store.
  static Result<std::unique_ptr<SignInStore>> open(const Path& file, const Lifetimes& lifetimes, Registry& registry);

  /// Random, and the same at every start. It tells this home's cookie from that of another on the same host.
  const std::string& mark() const { return mark_; }

  SignInLink add_link(const Client& maker);

  /// Uses the link up. Gives nothing if its code is unknown, used or expired, or its maker is locked out.
  Result<std::optional<NewSignIn>> redeem(std::string_view code, std::string_view name);

  /// Also notes the use, to the minute.
  Result<std::optional<SignIn>> holder(std::string_view secret);

  /// Oldest first.
  Result<std::vector<SignIn>> all();
  Result<SignIn> remove(std::string_view id);

 private:
  Result<bool> is_owners(const std::string& token_hash);
  Result<bool> could_link(const Client& maker);

  Registry* registry_ = nullptr;
  Lifetimes lifetimes_;
  std::string mark_;

  std::mutex mutex_;
  sql::Database database_;
  /// Each holds its maker.
  Tickets<Client> links_;
};

}  // namespace memoor::access
