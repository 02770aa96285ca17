#pragma once

#include <set>

#include "access/audit_log.hpp"
#include "access/oauth_store.hpp"
#include "access/registry.hpp"

namespace memoor::access {

/// What an owner sets for a client.
struct ClientLimits {
  /// Unset leaves a limit as it is. Set to an empty optional, it lifts the limit.
  template <class T>
  using Change = std::optional<std::optional<T>>;

  std::optional<Role> role;
  Change<std::string> user;
  Change<std::vector<std::string>> domains, scopes;
  Change<std::string> default_scope;
  /// Lifting it restores the default of the role.
  Change<Privacy> privacy;
  /// A span such as `30d`, or a date or time.
  Change<std::string> expires;
  /// Lifting it turns the profile on.
  Change<bool> profile;
};

struct NewClient {
  std::string name;
  /// The role is `propose` unless it is set.
  ClientLimits limits;
};

/// The token is shown only this once.
struct ClientWithToken {
  Client client;
  std::string token;
};

/// Checks the request and builds its client, without storing it.
Result<Client> make_client(const NewClient& request);

/// Refuses what an OAuth client may never have: the role `owner`, and the privacy level `no-upload`.
Result<> check_oauth_rights(const Client& client);

/// Authenticates clients' tokens, and lets owners manage clients. Any thread may call it.
class Clients {
 public:
  Clients(Registry& registry, AuditLog& audit, OAuthStore& oauth) : registry_(registry), audit_(audit), oauth_(oauth) {}

  /// `unauthorized` for a token that is unknown, revoked or expired.
  Result<Client> authenticate(std::string_view token) const;
  /// The same for the result of looking a token up. Logs a refusal, or notes the use.
  Result<Client> admit(const std::optional<Client>& client) const;
  /// The client of a program on this machine that has no token.
  Result<Client> local() const { return registry_.named_or_local(local_client().name); }

  /// For owners.
  Result<ClientWithToken> add(const Client& caller, const Result<NewClient>& request) const;
  Result<Client> update(const Client& caller, std::string_view name, const Result<ClientLimits>& limits) const;
  Result<ClientWithToken> rotate(const Client& caller, std::string_view name) const;
  Result<Client> revoke(const Client& caller, std::string_view name) const;
  Result<std::vector<Client>> list(const Client& caller) const;

  /// Lowers any stored rights that `check_oauth_rights` would refuse. Call it before serving requests.
  Result<> cap_oauth_rights() const;

  /// Like `AuditLog::as_owner`, and logs the client named `target` as the target.
  template <class Act>
  auto as_owner(const Client& caller, std::string_view operation, std::string_view target, std::string_view action,
                Act act) const {
    auto result = require_role(caller, Role::owner, action).and_then(act);
    // A refused request could have any text as its name, so only the name of a real client is logged.
    const bool is_client = !target.empty() && registry_.named(target).has_value();
    audit_.add(caller.name, operation, is_client ? target : "", result ? "applied" : name_of(result.error().code));
    return result;
  }

 private:
  Result<std::set<std::string>> oauth_client_names() const REQUIRES(oauth_.mutex);

  Registry& registry_;
  AuditLog& audit_;
  OAuthStore& oauth_;
};

}  // namespace memoor::access
