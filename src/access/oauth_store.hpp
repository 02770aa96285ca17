#pragma once

#include <array>

#include "access/lifetimes.hpp"
#include "access/tickets.hpp"
#include "sqlite/database.hpp"
#include "support/mutex.hpp"

namespace memoor::access {

/// Both start with `kTokenPrefix`, and no other token starts with either.
inline constexpr std::string_view kAccessPrefix = "mmr_at_";
inline constexpr std::string_view kRefreshPrefix = "mmr_rt_";

/// An app that has registered. Anyone may register, so it has no rights and its name proves nothing.
struct Registration {
  std::string id;
  std::string name;
  std::vector<std::string> redirect_uris;
  /// Empty if it has no secret.
  std::string secret_hash;
};

enum class ConnectionStep { registered, asked, denied, approved, token_issued, connected };
inline constexpr std::array<std::string_view, 6> kConnectionStepNames = {"registered", "asked",        "denied",
                                                                         "approved",   "token_issued", "connected"};
constexpr const auto& names_of(ConnectionStep) { return kConnectionStepNames; }

/// How far a registered app has got with connecting.
struct ConnectionProgress {
  std::string client_name;
  ConnectionStep last_step;
  Instant at;
  /// The first refusal since that step, if any.
  Message error;
};

/// A checked request for access.
struct AuthorizationRequest {
  std::string registration;
  std::string client_name;
  std::string redirect_uri;
  std::string state;
  /// The SHA-256, in hex, of the PKCE verifier that the app keeps.
  std::string challenge;
  std::string resource;
  Instant expires_at;
};

struct AuthorizationCode {
  AuthorizationRequest request;
  std::string family;
  bool used = false;
};

/// One approval by the owner. Every OAuth token belongs to a grant.
struct OAuthGrant {
  /// The hash of the grant's `family`, a secret that is part of each of its refresh tokens. The family identifies a
  /// refresh token, however long ago that token was replaced.
  std::string id;
  std::string registration;
  /// The hash of the client's own token, which is given to nobody. Rotating or replacing the client ends the grant.
  std::string client_token_hash;
  /// In canonical form.
  std::string resource;
};

struct TokenPair {
  std::string access_token;
  std::string refresh_token;
  std::chrono::seconds expires_in;
};

/// Registrations, grants and the hashes of their tokens, on the disk, and authorization codes, in memory.
class OAuthStore {
 public:
  static Result<std::unique_ptr<OAuthStore>> open(const Path& file, const Lifetimes& lifetimes);

  const Lifetimes& lifetimes() const { return lifetimes_; }

  /// Callers hold it for a whole step of the protocol, and take it before they call the `Registry`.
  Mutex mutex;
  Tickets<AuthorizationCode> codes GUARDED_BY(mutex);

  /// Of the registrations that were never approved, only the latest 1,000 are kept. Approved ones are kept for ever.
  Result<> add(const Registration& registration) REQUIRES(mutex);
  Result<std::optional<Registration>> registration(std::string_view id) REQUIRES(mutex);

  Result<> note_step(std::string_view registration, ConnectionStep step) REQUIRES(mutex);
  void note_error(std::string_view registration, const Message& error) REQUIRES(mutex);
  /// The latest 100, newest first.
  Result<std::vector<ConnectionProgress>> progress() REQUIRES(mutex);

  /// Returns the new grant's family.
  Result<std::string> add_grant(std::string_view registration, std::string_view client_token_hash,
                                std::string_view resource) REQUIRES(mutex);
  Result<std::optional<OAuthGrant>> grant_of_family(std::string_view family) REQUIRES(mutex);
  Result<std::vector<OAuthGrant>> grants() REQUIRES(mutex);
  Result<> remove_grant(const OAuthGrant& grant) REQUIRES(mutex);

  Result<TokenPair> issue(std::string_view family) REQUIRES(mutex);
  /// Nothing for a token that has expired.
  Result<std::optional<OAuthGrant>> grant_of_access_token(std::string_view token) REQUIRES(mutex);
  Result<> remove_token(std::string_view token) REQUIRES(mutex);

  /// Empty if the text is not shaped like a refresh token.
  static std::string_view family_of(std::string_view refresh_token);
  /// Issues new tokens, and shortens the old token's life to the grace period. Nothing if the old token has expired.
  Result<std::optional<TokenPair>> rotate(std::string_view refresh_token) REQUIRES(mutex);

 private:
  Result<TokenPair> add_tokens(std::string_view family) REQUIRES(mutex);

  Lifetimes lifetimes_;
  sql::Database database_ GUARDED_BY(mutex);
};

}  // namespace memoor::access
