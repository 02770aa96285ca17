#pragma once

#include "access/audit_log.hpp"
#include "access/lifetimes.hpp"
#include "access/registry.hpp"
#include "access/tickets.hpp"

namespace memoor::access {

inline const Message kLoginHint =
    msg("sign_in.get_new_link", "`memoor login` prints a new link, and a page that is signed in shows one.");

/// A browser in which the owner is signed in.
struct SignIn {
  std::string id;
  /// The owner's name for the device.
  std::string name;
  Instant created_at;
  Instant last_used_at;
  /// Of the owner client that made the link, directly or through other sign-ins. Empty if the first link was made with
  /// no token.
  std::string token_hash;
};

struct SignInLink {
  std::string code;
  Instant expires_at;
};

struct SignInRequest {
  /// From a `SignInLink`.
  std::string code;
  std::string name;
};

struct NewSignIn {
  SignIn sign_in;
  /// The value of the browser's cookie. Only its hash is stored.
  std::string secret;
};

/// Sign-ins, on the disk, and their one-time links, in memory. A link is valid only while its maker could make another,
/// and a sign-in only while the token behind it belongs to an owner. Any thread may call it.
class SignIns {
 public:
  static Result<std::unique_ptr<SignIns>> open(const Path& file, const Lifetimes& lifetimes, Registry& registry,
                                               AuditLog& audit);

  /// Random, and the same at every start. It keeps the cookies of two homes on one host apart.
  const std::string& home_id() const { return home_id_; }

  /// For owners. The list is oldest first.
  Result<SignInLink> add_link(const Client& caller);
  Result<std::vector<SignIn>> list(const Client& caller);
  Result<SignIn> revoke(const Client& caller, std::string_view id);

  /// Uses a link up. `unauthorized` if its code is unknown, used or expired, or if its maker is locked out.
  Result<NewSignIn> sign_in(const SignInRequest& request);

  /// `unauthorized` for a secret that is unknown, revoked or expired. Notes the use, to the minute.
  Result<SignIn> authenticate(std::string_view secret);

 private:
  SignIns(const Lifetimes& lifetimes, Registry& registry, AuditLog& audit)
      : lifetimes_(lifetimes), registry_(registry), audit_(audit) {}

  Result<std::optional<NewSignIn>> redeem_link(const SignInRequest& request);
  Result<bool> has_owner_rights(const std::string& token_hash);
  Result<bool> may_make_links(const Client& maker) REQUIRES(mutex_);

  Lifetimes lifetimes_;
  Registry& registry_;
  AuditLog& audit_;
  std::string home_id_;

  Mutex mutex_;
  sql::Database database_ GUARDED_BY(mutex_);
  /// The maker of each link.
  Tickets<Client> links_ GUARDED_BY(mutex_);
};

}  // namespace memoor::access
