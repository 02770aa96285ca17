// The rules for clients, their sign-ins and their OAuth tokens.

#include "access/oauth_consent.hpp"
#include "access/oauth_tokens.hpp"
#include "access/sign_ins.hpp"
#include "helpers/testing.hpp"

namespace memoor::access {
namespace {

using testing::ElementsAre;

constexpr const char* kIssuer = "https://memory.example";
constexpr const char* kMcpUrl = "https://memory.example/mcp";
/// The challenge is the verifier's SHA-256 in base64url.
constexpr const char* kVerifier = "a-verifier";
constexpr const char* kChallenge = "NORfwpEYKakZsuYgaey8PFmACPx5Ikq_PyZGYQ7p8NI";

class Access : public testing::Test {
 protected:
  /// Takes an app through registration and consent. Returns the request that redeems its code.
  OAuthParameters approved_app(const std::string& name) {
    const std::string app = must(consent.register_app({name, {"https://app.example/back"}})).registration.id;
    const auto id = must(consent.authorize({{{"client_id", app},
                                             {"response_type", "code"},
                                             {"code_challenge", kChallenge},
                                             {"code_challenge_method", "S256"}}},
                                           kIssuer));
    const std::string code = must(consent.approve(owner, std::get<std::string>(id), NewClient{name})).code;
    return {{{"client_id", app}, {"grant_type", "authorization_code"}, {"code", code}, {"code_verifier", kVerifier}}};
  }

  Attempt last_attempt() { return must(audit->find(owner, AuditLog::Search{.limit = 1})).at(0); }

  TempFolder folder;
  Client owner = local_owner();
  std::unique_ptr<Registry> registry = must(Registry::open(folder / "clients.db"));
  std::unique_ptr<AuditLog> audit = must(AuditLog::open(folder / "audit.db"));
  /// A replaced refresh token expires at once.
  std::unique_ptr<OAuthStore> store =
      must(OAuthStore::open(folder / "oauth.db", {.refresh_grace = std::chrono::seconds(-1)}));
  Clients clients{*registry, *audit, *store};
  OAuthConsent consent{*registry, clients, *store};
  OAuthTokens tokens{*registry, *audit, clients, *store};
};

TEST_F(Access, AnUpdateKeepsLimitsThatItOmitsAndLiftsEmptyOnes) {
  must(clients.add(
      owner, NewClient{"editor",
                       {.user = "ann", .domains = std::vector<std::string>{"work"}, .privacy = Privacy::sensitive}}));
  ClientLimits change;
  change.user.emplace();
  change.privacy.emplace();
  const Client changed = must(clients.update(owner, "editor", change));
  EXPECT_EQ(changed.user, "");
  EXPECT_EQ(changed.privacy, Privacy::internal);
  EXPECT_THAT(changed.domains, ElementsAre("work"));
  EXPECT_EQ(refusal(clients.update(owner, "editor", ClientLimits{.role = Role::owner})).code, Code::invalid_request);
}

TEST_F(Access, TheRoleIsCheckedBeforeTheRequestAndTheRefusalIsAudited) {
  EXPECT_EQ(refusal(clients.add(local_client(), fail(Code::invalid_request, "Unreadable."))).code, Code::forbidden);
  EXPECT_EQ(last_attempt().result, "forbidden");
  EXPECT_EQ(refusal(clients.revoke(owner, "any text at all")).code, Code::not_found);
  EXPECT_EQ(last_attempt().target, "");
}

TEST_F(Access, RotatingOrRevokingEndsATokenAndANameIsNeverReused) {
  const std::string first = must(clients.add(owner, NewClient{"editor"})).token;
  const std::string second = must(clients.rotate(owner, "editor")).token;
  EXPECT_EQ(refusal(clients.authenticate(first)).code, Code::unauthorized);
  EXPECT_EQ(must(clients.authenticate(second)).role, Role::propose);
  must(clients.revoke(owner, "editor"));
  EXPECT_EQ(refusal(clients.authenticate(second)).message, "The token has been revoked.");
  EXPECT_EQ(must(clients.add(owner, NewClient{"editor"})).client.name, "editor~2");
}

TEST_F(Access, ALinkWorksOnceAndItsSignInEndsWithItsMaker) {
  const auto sign_ins = must(SignIns::open(folder / "sign-ins.db", {}, *registry, *audit));
  const std::string token = must(clients.add(owner, NewClient{"admin", {.role = Role::owner}})).token;
  const SignInRequest request{must(sign_ins->add_link(must(clients.authenticate(token)))).code, "Phone"};
  const std::string secret = must(sign_ins->sign_in(request)).secret;
  EXPECT_EQ(refusal(sign_ins->sign_in(request)).code, Code::unauthorized);
  EXPECT_EQ(must(sign_ins->authenticate(secret)).name, "Phone");
  must(clients.revoke(owner, "admin"));
  EXPECT_EQ(refusal(sign_ins->authenticate(secret)).code, Code::unauthorized);
}

TEST_F(Access, ACodeNeedsItsVerifierAndItsTokenIsOnlyForMcp) {
  const OAuthParameters request = approved_app("chat");
  OAuthParameters wrong = request;
  wrong.values["code_verifier"] = "another";
  EXPECT_EQ(oauth_code(refusal(tokens.exchange(wrong, kIssuer))), "invalid_grant");
  const std::string token = must(tokens.exchange(request, kIssuer)).access_token;
  EXPECT_EQ(must(tokens.authenticate(token, kMcpUrl)).name, "chat");
  EXPECT_EQ(refusal(tokens.authenticate(token, "https://memory.example/v1/memory")).code, Code::unauthorized);
}

TEST_F(Access, ACodeThatIsUsedTwiceRevokesTheClient) {
  const OAuthParameters request = approved_app("chat");
  const std::string token = must(tokens.exchange(request, kIssuer)).access_token;
  EXPECT_EQ(oauth_code(refusal(tokens.exchange(request, kIssuer))), "invalid_grant");
  EXPECT_EQ(last_attempt().operation, "OAUTH_REPLAY");
  EXPECT_FALSE(tokens.authenticate(token, kMcpUrl));
}

TEST_F(Access, AReplacedRefreshTokenIsRefusedAndTheNewOneStaysGood) {
  OAuthParameters request = approved_app("chat");
  request.values["refresh_token"] = must(tokens.exchange(request, kIssuer)).refresh_token;
  request.values["grant_type"] = "refresh_token";
  const std::string token = must(tokens.exchange(request, kIssuer)).access_token;
  EXPECT_TRUE(tokens.authenticate(token, kMcpUrl));
  EXPECT_EQ(oauth_code(refusal(tokens.exchange(request, kIssuer))), "invalid_grant");
  EXPECT_TRUE(tokens.authenticate(token, kMcpUrl));
}

TEST_F(Access, AnOAuthClientCannotBecomeAnOwnerOrSeeNoUploadRecords) {
  approved_app("chat");
  EXPECT_FALSE(clients.update(owner, "chat", ClientLimits{.role = Role::owner}));
  EXPECT_FALSE(clients.update(owner, "chat", ClientLimits{.privacy = Privacy::no_upload}));
  EXPECT_TRUE(must(clients.update(owner, "chat", ClientLimits{.role = Role::write})).by_oauth);
}

}  // namespace
}  // namespace memoor::access
