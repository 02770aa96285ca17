#pragma once

#include <variant>

#include "access/clients.hpp"
#include "access/oauth_protocol.hpp"

namespace memoor::access {

/// What an app says about itself in dynamic registration.
struct AppMetadata {
  std::string name;
  std::vector<std::string> redirect_uris;
  bool wants_secret = false;
};

struct NewRegistration {
  Registration registration;
  /// Empty unless the app asked for one.
  std::string secret;
};

/// Where the browser returns to the app, with either a `code` or an `error`.
struct OAuthCallback {
  std::string uri;
  std::string state;
  std::string code;
  std::optional<Error> error;
};

/// What the owner is shown of a request that waits for an answer.
struct ConsentPrompt {
  /// The app's own claim.
  std::string client_name;
  std::string redirect_host;
  /// A name that no client has.
  std::string suggested_name;
  Instant expires_at;
};

/// The first half of OAuth: an app registers and asks for access, and the owner decides. Any thread may call it.
class OAuthConsent {
 public:
  OAuthConsent(Registry& registry, const Clients& clients, OAuthStore& store)
      : registry_(registry), clients_(clients), store_(store) {}

  Result<NewRegistration> register_app(const AppMetadata& app);

  /// Returns the id of a request that now waits for the owner, or a callback that refuses the request. Fails if the app
  /// or its redirect is unknown, because there is then no safe place to send the browser.
  Result<std::variant<std::string, OAuthCallback>> authorize(const OAuthParameters& request, std::string_view issuer);

  /// For owners. Approving adds a client, which must pass `check_oauth_rights`.
  Result<ConsentPrompt> prompt(const Client& caller, std::string_view id);
  Result<OAuthCallback> approve(const Client& caller, std::string_view id, const Result<NewClient>& request);
  Result<OAuthCallback> deny(const Client& caller, std::string_view id);
  Result<std::vector<ConnectionProgress>> connections(const Client& caller);

 private:
  Result<AuthorizationRequest> find_waiting(std::string_view id) REQUIRES(store_.mutex);

  Registry& registry_;
  const Clients& clients_;
  OAuthStore& store_;
  Tickets<AuthorizationRequest> waiting_ GUARDED_BY(store_.mutex);
};

}  // namespace memoor::access
