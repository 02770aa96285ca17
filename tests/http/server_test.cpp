#include "http/server.hpp"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>

#include <future>
#include <latch>

#include "helpers/testing.hpp"
#include "http/client.hpp"
#include "http/message.hpp"
#include "http/worker_pool.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::http {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr size_t kLimit = 100'000;

/// A client that sends exactly the bytes that it is given.
class Wire {
 public:
  Wire(const Server& server, std::string_view bytes) {
    const sockaddr_in address{AF_INET, htons(server.port()), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    send(bytes);
  }

  void send(std::string_view bytes) {
    EXPECT_EQ(::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
  }

  /// Reads until `ending` has come, or with none until the server closes.
  std::string read(std::string_view ending = {}) {
    std::string text;
    std::array<char, 4096> piece{};
    while (ending.empty() || !text.contains(ending)) {
      pollfd waiting{socket_.get(), POLLIN};
      if (poll(&waiting, 1, 20'000) != 1) throw std::runtime_error("no more came after: " + text);
      const ssize_t count = recv(socket_.get(), piece.data(), piece.size(), 0);
      if (count <= 0) break;
      text.append(piece.data(), count);
    }
    return text;
  }

  void finish_sending() { shutdown(socket_.get(), SHUT_WR); }

 private:
  Descriptor socket_{socket(AF_INET, SOCK_STREAM, 0)};
};

Result<Response> echo(Exchange& exchange) {
  const Request& request = exchange.request();
  const std::string body = TRY(exchange.read_body(kLimit));
  return Response{200, {}, fmt("<{} {} {} {}>", request.method, request.path, request.query, body)};
}

std::unique_ptr<Server> serve(Handler handler, ServerOptions options = {}) {
  options.port = 0;
  return must(Server::start(options, std::move(handler)));
}

void wait_for_stop(const Exchange& exchange) {
  std::latch stopped(1);
  const std::stop_callback wake(exchange.stop_token(), [&] { stopped.count_down(); });
  stopped.wait();
}

void eventually(const std::function<bool()>& holds) {
  for (int tries = 0; tries < 4'000 && !holds(); ++tries) std::this_thread::sleep_for(5ms);
  EXPECT_TRUE(holds());
}

constexpr std::string_view kGet = "GET /a HTTP/1.1\r\n\r\n";

TEST(HttpServer, AnswersPipelinedRequestsInOrderOnOneConnection) {
  const auto server = serve(echo);
  Wire wire(*server,
            "POST /a?b=c HTTP/1.1\r\nContent-Length: 3\r\n\r\none"
            "HEAD /head HTTP/1.1\r\n\r\n"
            "PUT /b HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nt\r\n2\r\nwo\r\n0\r\n\r\n");
  EXPECT_THAT(wire.read("<PUT /b  two>"),
              AllOf(HasSubstr("<POST /a b=c one>HTTP/1.1 200"), HasSubstr("Content-Length: 14\r\n\r\nHTTP/1.1 200")));
  wire.send("GET /last HTTP/1.1\r\nConnection: close\r\n\r\n");
  EXPECT_THAT(wire.read(), EndsWith("<GET /last  >"));
}

TEST(HttpServer, AnswersAClientThatHasClosedItsSendingSide) {
  const auto server = serve(echo);
  Wire wire(*server, kGet);
  wire.finish_sending();
  EXPECT_THAT(wire.read(), EndsWith("<GET /a  >"));
}

TEST(HttpServer, AsksForABodyOnlyIfItWillTakeIt) {
  const auto server = serve(echo);
  Wire small(*server, "POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
  EXPECT_EQ(small.read("\r\n\r\n"), "HTTP/1.1 100 Continue\r\n\r\n");
  small.send("ok");
  EXPECT_THAT(small.read(">"), EndsWith("ok>"));
  Wire large(*server, "POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 999999999999\r\n\r\n");
  EXPECT_THAT(large.read(), StartsWith("HTTP/1.1 413"));
}

TEST(HttpServer, RefusesWhatItCannotReadInJson) {
  const auto server = serve(echo, {.stall_timeout = 300ms});
  const std::string chunked = "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n";
  const std::vector<std::tuple<std::string, int, std::string>> cases = {
      {"hello\r\n\r\n", 400, "not valid HTTP"},
      {"GET nowhere HTTP/1.1\r\n\r\n", 400, "bad target"},
      {"POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n", 400, "Content-Length"},
      {"POST / HTTP/1.1\r\nTransfer-Encoding: gzip\r\n\r\n", 400, "Transfer-Encoding"},
      {chunked + "Content-Length: 1\r\n\r\n", 400, "not valid HTTP"},
      {chunked + "\r\nzz\r\n", 400, "chunk"},
      {chunked + fmt("\r\n{0:x}\r\n{1}\r\n{0:x}\r\n", kLimit, std::string(kLimit, 'x')), 413, "100000 bytes"},
      {"POST / HTTP/1.1\r\nContent-Length: 8000000\r\n\r\n" + std::string(8'000'000, 'x'), 413, "100000 bytes"},
      {"GET / HTTP/1.1\r\nCookie: " + std::string(200'000, 'x'), 431, "headers"},
      {"GET / HTTP/1.1\r\nHost:", 408, "too long"},
      {"POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\nhalf", 400, "too long"},
  };
  for (const auto& [request, status, cause] : cases) {
    SCOPED_TRACE(request.substr(0, 80));
    const std::string reply = Wire(*server, request).read();
    ASSERT_THAT(reply, AllOf(StartsWith(fmt("HTTP/1.1 {}", status)), HasSubstr("Connection: close")));
    EXPECT_THAT(dump(must(parse_json(reply.substr(reply.find("\r\n\r\n"))))["error"]["message"]), HasSubstr(cause));
  }
}

TEST(HttpServer, ReadsOnlyShortBodiesWhileItHoldsTooMuch) {
  std::latch is_held(1), may_answer(1);
  const auto server = serve(
      [&](Exchange& exchange) {
        auto reply = echo(exchange);
        if (exchange.request().path != "/held") return reply;
        is_held.count_down();
        may_answer.wait();
        return reply;
      },
      {.max_held_bytes = kLimit});
  const auto post = [&](std::string_view path, size_t size) {
    return Wire(*server, fmt("POST {} HTTP/1.0\r\nContent-Length: {}\r\n\r\n{}", path, size, std::string(size, 'x')));
  };
  Wire held = post("/held", kLimit);
  is_held.wait();
  EXPECT_THAT(post("/", kLimit).read(), AllOf(StartsWith("HTTP/1.1 503"), HasSubstr("too many large requests")));
  EXPECT_THAT(post("/", 1'000).read(), StartsWith("HTTP/1.1 200"));
  may_answer.count_down();
  EXPECT_THAT(held.read(), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(post("/", kLimit).read(), StartsWith("HTTP/1.1 200"));
}

TEST(HttpServer, KeepsItsOwnFramingAndSurvivesAHandlerThatThrows) {
  const auto server = serve([](Exchange& exchange) -> Result<Response> {
    if (exchange.request().path == "/throw") throw std::runtime_error("private words");
    exchange.add_header("X-Early", "1");
    return Response{200, {{"content-length", "99"}, {"X-Bad", "a\r\nSet-Cookie: b"}}, "ok!"};
  });
  Wire wire(*server, "GET /throw HTTP/1.1\r\n\r\n");
  EXPECT_THAT(wire.read("}}"), AllOf(StartsWith("HTTP/1.1 500"), Not(HasSubstr("private"))));
  wire.send(kGet);
  EXPECT_EQ(wire.read("ok!"), "HTTP/1.1 200 OK\r\nX-Early: 1\r\nContent-Length: 3\r\n\r\nok!");
}

TEST(HttpServer, SendsEachPieceAtOnceAndShowsHowAStreamEnded) {
  std::binary_semaphore seen(0);
  const auto server = serve([&](Exchange& exchange) -> Result<Response> {
    TRY(exchange.begin(200, {}));
    TRY(exchange.write(""));
    TRY(exchange.write("one"));
    seen.acquire();
    TRY(exchange.write("two"));
    if (exchange.request().path == "/broken") return fail(Code::upstream_failed, "It broke.");
    return {};
  });
  Wire wire(*server, "HEAD / HTTP/1.1\r\n\r\n");
  EXPECT_THAT(wire.read("\r\n\r\n"), EndsWith("Transfer-Encoding: chunked\r\n\r\n"));
  wire.send(kGet);
  EXPECT_THAT(wire.read("one\r\n"), EndsWith("\r\n\r\n3\r\none\r\n"));
  seen.release();
  EXPECT_EQ(wire.read("0\r\n\r\n"), "3\r\ntwo\r\n0\r\n\r\n");

  seen.release();
  wire.send("GET /broken HTTP/1.1\r\n\r\n");
  EXPECT_THAT(wire.read(), EndsWith("two\r\n"));
  seen.release();
  EXPECT_THAT(Wire(*server, "GET / HTTP/1.0\r\n\r\n").read(), EndsWith("\r\n\r\nonetwo"));
}

TEST(HttpServer, HoldsManyStreamsAndLearnsWhenTheirClientsLeave) {
  std::atomic<int> open = 0;
  const auto server = serve([&](Exchange& exchange) -> Result<Response> {
    if (exchange.request().method == "GET") return echo(exchange);
    TRY(exchange.read_body(kLimit));
    ++open;
    TRY(exchange.begin(200, {}));
    wait_for_stop(exchange);
    --open;
    return {};
  });
  std::vector<Wire> wires;
  while (wires.size() < 500) {
    wires.emplace_back(*server, "POST / HTTP/1.1\r\nContent-Length: 1\r\n\r\nx").read("\r\n\r\n");
  }
  EXPECT_EQ(open, 500);
  EXPECT_THAT(Wire(*server, kGet).read(">"), EndsWith("<GET /a  >"));
  EXPECT_EQ(server->idle_time(), 0ms);
  wires.clear();
  eventually([&] { return open == 0 && server->idle_time() > 0ms; });
}

TEST(HttpServer, GivesUpOnAClientThatStopsReading) {
  std::promise<bool> stopped;
  const auto server = serve(
      [&](Exchange& exchange) -> Result<Response> {
        for (auto sent = exchange.begin(200, {}); sent;) sent = exchange.write(std::string(kLimit, 'x'));
        stopped.set_value(exchange.stop_token().stop_requested());
        return {};
      },
      {.stall_timeout = 300ms});
  const Wire wire(*server, kGet);
  EXPECT_TRUE(stopped.get_future().get());
}

TEST(HttpServer, ClosesIdleConnectionsInTimeOrToMakeRoom) {
  const auto impatient = serve(echo, {.idle_timeout = 50ms});
  EXPECT_EQ(Wire(*impatient, "").read(), "");

  const auto crowded = serve(echo, {.max_connections = 4});
  std::vector<Wire> wires;
  while (wires.size() < 20) wires.emplace_back(*crowded, wires.size() % 2 == 0 ? "" : "GET /slow");
  EXPECT_THAT(Wire(*crowded, kGet).read(">"), EndsWith("<GET /a  >"));
  EXPECT_EQ(wires.front().read(), "");
}

TEST(HttpServer, StoppingAnswersWhatWasAcceptedAndEndsStreams) {
  std::latch started(2);
  auto server = serve(
      [&](Exchange& exchange) -> Result<Response> {
        if (exchange.request().path == "/stream") TRY(exchange.begin(200, {}));
        started.count_down();
        wait_for_stop(exchange);
        return Response{201, {}, "committed"};
      },
      {.grace = 50ms});
  Wire idle(*server, "");
  Wire slow(*server, "GET /slow");
  Wire stream(*server, "GET /stream HTTP/1.1\r\n\r\n");
  Wire write(*server, kGet);
  started.wait();
  const std::jthread stopping([&] { server.reset(); });
  EXPECT_EQ(idle.read(), "");
  EXPECT_THAT(stream.read(), EndsWith("chunked\r\n\r\n"));
  EXPECT_THAT(write.read(), AllOf(HasSubstr("Connection: close"), EndsWith("committed")));
}

TEST(HttpServer, KnowsItsPrivateSocketFromItsPortHoweverLongThePath) {
  const TempFolder folder;
  for (const Path& socket : {folder / "s", folder / std::string(200, 'd') / "s"}) {
    must(make_folders(socket.parent_path()));
    must(write_file(socket, "left by a crash"));
    auto server =
        serve([](Exchange& exchange) { return Response{exchange.request().peer == Peer::socket ? 201 : 202}; },
              {.socket = socket});
    EXPECT_EQ(std::filesystem::status(socket).permissions(), std::filesystem::perms(0600));
    EXPECT_EQ(must(Client().send({.url = "http://localhost/", .socket = socket})).status, 201);
    EXPECT_EQ(must(Client().send({.url = fmt("http://127.0.0.1:{}/", server->port())})).status, 202);
    server.reset();
    EXPECT_FALSE(std::filesystem::exists(socket));
  }
}

TEST(HttpServer, ServesIpv6) {
  const auto server = Server::start({.host = "::1", .port = 0}, [](Exchange& exchange) {
    return Response{exchange.request().peer == Peer::loopback ? 200 : 403};
  });
  if (!server) GTEST_SKIP() << server.error().message;
  EXPECT_EQ(must(Client().send({.url = "http://" + authority("::1", (*server)->port())})).status, 200);
}

TEST(HttpServer, NamesAPortThatIsTaken) {
  const auto first = serve(echo);
  const Error error = refusal(Server::start({.port = first->port()}, echo));
  EXPECT_EQ(error.code, Code::already_exists);
  EXPECT_THAT(error.message, HasSubstr(fmt("127.0.0.1:{}", first->port())));
}

TEST(WorkerPool, GrowsWithBlockedJobsAndShrinksUnderALightLoad) {
  std::latch together(21);
  WorkerPool pool(50ms);
  for (int job = 0; job < 20; ++job) must(pool.run([&] { together.arrive_and_wait(); }));
  EXPECT_EQ(pool.threads(), 20);
  together.arrive_and_wait();
  eventually([&] { return pool.run([] {}) && pool.threads() <= 3; });
}

TEST(Address, TellsLoopbackFromLookAlikes) {
  for (const char* host : {"127.0.0.1", "127.9.9.9", "::1", "[::1]", "::ffff:127.0.0.1", "LocalHost", "a.localhost"}) {
    EXPECT_TRUE(is_loopback(host)) << host;
  }
  for (const char* host : {"", "0.0.0.0", "::", "128.0.0.1", "127.0.0.1.example.com", "localhost.example.com"}) {
    EXPECT_FALSE(is_loopback(host)) << host;
  }
}

TEST(Address, AddsAVersionOnlyToABaseThatHasNone) {
  EXPECT_EQ(service_url("http://v1/", "models"), "http://v1/v1/models");
  EXPECT_EQ(service_url("http://host/anthropic", "models"), "http://host/anthropic/v1/models");
  EXPECT_EQ(service_url("http://host/api/paas/v4/", "models"), "http://host/api/paas/v4/models");
  EXPECT_EQ(service_url("http://host/v1beta/openai", "models"), "http://host/v1beta/openai/models");
}

TEST(Address, DecodesQueriesAndRefusesWhatIsNotText) {
  EXPECT_EQ(dump(must(parse_query("a=%E5%A1%94+b%2B&&tag=1&empty=&tag=2&tag=3&flag&x=y=z"))),
            R"({"a":"塔 b+","tag":["1","2","3"],"empty":"","flag":"true","x":"y=z"})");
  EXPECT_EQ(must(percent_decode("C++%2f%252F")), "C++/%2F");
  for (const char* bad : {"%", "%4", "%4g", "%-1", "%B1%B8", "%00"}) {
    EXPECT_EQ(refusal(percent_decode(bad)).code, Code::invalid_request) << bad;
  }
}

}  // namespace
}  // namespace memoor::http
