#pragma once

#include <array>

#include "access/lifetimes.hpp"
#include "sqlite/database.hpp"
#include "support/json_fwd.hpp"

namespace memoor::access {

/// Both start with `kTokenPrefix`, and no other token starts with either.
inline constexpr std::string_view kAccessPrefix = "mmr_at_";
inline constexpr std::string_view kRefreshPrefix = "mmr_rt_";

/// A program that has introduced itself. Anyone may, so it has no rights and its name proves nothing.
struct Registration {
  std::string id;
  std::string name;
  std::vector<std::string> redirect_uris;
  /// Empty if it has no secret.
  std::string secret_hash;
};

enum class Step { registered, asked, denied, approved, token_issued, connected };
inline constexpr std::array<std::string_view, 6> kStepNames = {"registered", "asked",        "denied",
                                                               "approved",   "token_issued", "connected"};
constexpr const auto& names_of(Step) { return kStepNames; }

/// How far a registered program has got.
struct Progress {
  std::string client_name;
  Step last_step;
  Instant at;
  /// The first refusal since, if any.
  std::string error;
};

/// `{client_name, last_step, at, error}`.
Json to_json(const Progress& progress);

/// One approval by the owner, from which a line of tokens descends.
struct OAuthGrant {
  /// The hash of its `family`, a secret that each of its refresh tokens holds. So a stolen one is recognised however
  /// long ago it was replaced.
  std::string id;
  std::string registration;
  /// The hash of its client's own token, which nobody is given. Rotating or replacing the client ends the grant.
  std::string anchor;
  /// In canonical form.
  std::string resource;
};

struct TokenPair {
  std::string access_token;
  std::string refresh_token;
  std::chrono::seconds expires_in;
};

/// Registrations, grants and the hashes of their tokens. For one thread at a time.
class OAuthStore {
 public:
  static Result<OAuthStore> open(const Path& file, const Lifetimes& lifetimes);

  /// Only the latest 1,000 that were never approved are kept. One that was approved is kept for good.
  Result<> add(const Registration& registration);
  Result<std::optional<Registration>> registration(std::string_view id);

  Result<> note_step(std::string_view registration, Step step);
  void note_error(std::string_view registration, std::string_view error);
  /// The latest 100, newest first.
  Result<std::vector<Progress>> progress();

  /// Makes a grant, and gives its family.
  Result<std::string> add_grant(std::string_view registration, std::string_view anchor, std::string_view resource);
  Result<std::optional<OAuthGrant>> grant_of_family(std::string_view family);
  Result<std::vector<OAuthGrant>> grants();
  Result<> remove_grant(const OAuthGrant& grant);

  Result<TokenPair> issue(std::string_view family);
  /// Nothing for a token that has expired.
  Result<std::optional<OAuthGrant>> grant_of_access_token(std::string_view token);
  Result<> remove_token(std::string_view token);

  /// Empty if it is not shaped like a refresh token.
  static std::string_view family_of(std::string_view refresh_token);
  /// Gives its successors, and leaves it only the grace period. Nothing if that, or its lifetime, is over.
  Result<std::optional<TokenPair>> rotate(std::string_view refresh_token);

 private:
  Result<TokenPair> add_tokens(std::string_view family);

  Lifetimes lifetimes_;
  sql::Database database_;
};

}  // namespace memoor::access
