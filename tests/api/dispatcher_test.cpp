#include "api/dispatcher.hpp"

#include "helpers/testing.hpp"
#include "support/json.hpp"

namespace memoor::api {
namespace {

class FakeExchange final : public http::Exchange {
 public:
  const http::Request& request() const override { return sent; }
  Result<std::string> read_body(size_t) override {
    body_was_read = true;
    return "";
  }
  void add_header(std::string, std::string) override {}
  Result<> begin(int, const http::Headers&) override { return {}; }
  int streamed_status() const override { return 0; }
  Result<> write(std::string_view) override { return {}; }
  std::stop_token stop_token() const override { return {}; }

  http::Request sent{"PATCH", "/notes/one", "", {{"Host", "localhost"}}, http::Peer::loopback};
  bool body_was_read = false;
};

Result<http::Response> conflict(Call& call) {
  Memory current;
  current.record.id = call.parameters.at("id");
  return std::unexpected(Error{.code = Code::revision_conflict, .attachment = current});
}

class Dispatch : public testing::Test {
 protected:
  void add_token() {
    const auto client = must(clients.add(access::local_owner(), access::NewClient{"editor"}));
    exchange.sent.headers.emplace_back("Authorization", "Bearer " + client.token);
  }
  http::Response serve() { return must(dispatcher.serve(exchange)); }

  TempFolder folder;
  std::unique_ptr<access::Registry> registry = must(access::Registry::open(folder / "clients.db"));
  std::unique_ptr<access::AuditLog> audit = must(access::AuditLog::open(folder / "audit.db"));
  std::unique_ptr<access::OAuthStore> store = must(access::OAuthStore::open(folder / "oauth.db", {}));
  std::unique_ptr<access::SignIns> sign_ins =
      must(access::SignIns::open(folder / "sign-ins.db", {}, *registry, *audit));
  access::Clients clients{*registry, *audit, *store};
  access::OAuthTokens tokens{*registry, *audit, clients, *store};
  ListenOptions options;
  Site site{options};
  Gate gate{clients, *sign_ins, tokens, options, site};
  Metrics metrics;
  Routes routes = {{"PATCH", "/notes/{id}", conflict}};
  Dispatcher dispatcher{gate, site, metrics, routes, 1, nullptr};
  FakeExchange exchange;
};

TEST_F(Dispatch, ACallerWithNoTokenIsChallengedBeforeTheBodyIsRead) {
  const http::Response response = serve();
  EXPECT_EQ(response.status, 401);
  EXPECT_EQ(http::find_header(response.headers, "www-authenticate"), R"(Bearer realm="memoor")");
  EXPECT_FALSE(exchange.body_was_read);
}

TEST_F(Dispatch, AConflictCarriesTheCurrentRecord) {
  add_token();
  EXPECT_EQ(must(parse_json(serve().body))["error"]["current"]["id"], "one");
}

TEST_F(Dispatch, AClientOverItsRateLimitIsRefused) {
  add_token();
  EXPECT_EQ(serve().status, 409);
  EXPECT_EQ(serve().status, 429);
}

TEST_F(Dispatch, AWrongMethodIsToldTheRightOne) {
  exchange.sent.method = "PUT";
  EXPECT_EQ(http::find_header(serve().headers, "allow"), "PATCH");
}

}  // namespace
}  // namespace memoor::api
