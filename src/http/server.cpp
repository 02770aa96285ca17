// The only file that includes Beast, which is slow to compile.

#include "http/server.hpp"

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/cancel_after.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_future.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include <set>

#include "http/acceptors.hpp"
#include "http/worker_pool.hpp"
#include "platform/this_process.hpp"
#include "support/log.hpp"

namespace memoor::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using namespace std::chrono_literals;

using Clock = std::chrono::steady_clock;
using Protocol = asio::generic::stream_protocol;
using ErrorCode = boost::system::error_code;
template <class T = void>
using Task = asio::awaitable<T>;

constexpr size_t kMaxHeadBytes = 60 * 1024;
constexpr size_t kReadBytes = 64 * 1024;
/// How long the rest of a refused request is read and dropped, so that the client gets to read the refusal.
constexpr auto kDrainTimeout = 5s;
/// A relayed stream also has a connection to its upstream and a way to wake that, and the vault needs files too.
constexpr size_t kFilesPerConnection = 4;

auto with_timeout(Clock::duration time) { return asio::cancel_after(time, asio::as_tuple(asio::deferred)); }

Error read_error(ErrorCode error) {
  if (error == asio::error::operation_aborted)
    return {Code::invalid_request, msg("http.too_slow", "The request took too long to arrive.")};
  if (error == beast::http::error::header_limit || error == beast::http::error::buffer_overflow) {
    return {Code::too_large,
            msg("http.head_too_large", "The request's address and headers are over {} bytes.", kMaxHeadBytes)};
  }
  return {Code::invalid_request, msg("http.malformed", "The request is not valid HTTP/1.1: {}.", error.message())};
}

Response refuse_head(ErrorCode error) {
  Response response = error_response(read_error(error));
  if (error == asio::error::operation_aborted) response.status = 408;
  if (response.status == 413) response.status = 431;
  return response;
}

std::unexpected<Error> body_too_large(size_t limit) {
  return fail(Code::too_large,
              msg("http.body_too_large", "The request's body is over this route's limit of {} bytes.", limit),
              msg("http.send_in_parts", "Send it in smaller parts."));
}

/// The server frames replies itself, and a line break would let a value forge headers.
bool may_send(const std::string& name, const std::string& value) {
  const auto field = beast::http::string_to_field(name);
  return field != beast::http::field::content_length && field != beast::http::field::transfer_encoding &&
         field != beast::http::field::connection && name.size() + value.size() < kMaxHeadBytes &&
         (name + value).find_first_of(std::string_view("\r\n\0", 3)) == std::string::npos;
}

/// Sets up an accepted socket, and says where the client is.
Peer set_up_socket(Local::socket& /*socket*/) { return Peer::socket; }
Peer set_up_socket(Tcp::socket& socket) {
  ErrorCode error;
  std::ignore = socket.set_option(Tcp::no_delay(true), error);
  const auto address = socket.remote_endpoint(error).address();
  return !error && is_loopback(address.to_string()) ? Peer::loopback : Peer::remote;
}

class Connection;

/// The state that a server's connections share. Only the thread that runs `io` changes it.
struct ServerState {
  ServerOptions options;
  Handler handler;
  asio::io_context io{1};
  asio::steady_timer grace{io};
  std::set<Connection*> connections;
  /// In the far future while there is a connection.
  std::atomic<Clock::time_point> idle_since = Clock::now();
  bool stopping = false;
  size_t held_bytes = 0;
  WorkerPool pool{10s};
};

/// One request and its reply.
struct RequestState {
  beast::http::request_parser<beast::http::string_body> parser;
  Request request;
  std::stop_source stop;
  beast::http::response<beast::http::buffer_body> reply;
  beast::http::response_serializer<beast::http::buffer_body> serializer{reply};
  bool streaming = false;
};

/// Only the I/O thread touches the socket. A handler's thread passes its work there and waits.
class Connection final : public Exchange, public std::enable_shared_from_this<Connection> {
 public:
  Connection(ServerState& server, Protocol::socket socket, Peer peer)
      : server_(server), socket_(std::move(socket)), peer_(peer) {
    server_.connections.insert(this);
    server_.idle_since = Clock::time_point::max();
  }

  ~Connection() {
    reserve_body(0);
    server_.connections.erase(this);
    if (!server_.connections.empty()) return;
    server_.idle_since = Clock::now();
    server_.grace.cancel();
  }

  void start() { spawn(read_request()); }

  /// When the connection began to wait for its client. The far future if it is not waiting.
  Clock::time_point waiting_since() const {
    return socket_.is_open() && phase_ <= Phase::receiving ? since_ : Clock::time_point::max();
  }

  void close() {
    ErrorCode ignored;
    std::ignore = socket_.close(ignored);
  }

  void close_if_idle() {
    ErrorCode ignored;
    if (phase_ == Phase::idle && socket_.available(ignored) == 0) close();
  }

  /// Asks the handler to stop. A running handler keeps its connection, since its write may still be committed.
  void cancel() {
    if (current_) current_->stop.request_stop();
    if (phase_ != Phase::working) close();
  }

  const Request& request() const override { return current_->request; }
  int streamed_status() const override {
    return current_->streaming ? static_cast<int>(current_->reply.result_int()) : 0;
  }
  std::stop_token stop_token() const override { return current_->stop.get_token(); }

  void add_header(std::string name, std::string value) override {
    if (may_send(name, value)) current_->reply.insert(name, value);
  }

  Result<std::string> read_body(size_t limit) override {
    if (current_->parser.content_length().value_or(0) > limit) return body_too_large(limit);
    const ErrorCode error = current_->parser.is_done() ? ErrorCode() : wait_for(receive_body(limit));
    if (error == beast::http::error::body_limit) return body_too_large(limit);
    if (error == asio::error::no_buffer_space) {
      return fail(Code::unavailable, msg("http.busy", "The server is holding too many large requests at once."),
                  msg("common.try_in_a_moment", "Try again in a moment."));
    }
    if (error) return std::unexpected(read_error(error));
    return std::move(current_->parser.get().body());
  }

  Result<> begin(int status, const Headers& headers) override { return wait_until_sent(open_stream(status, headers)); }

  Result<> write(std::string_view piece) override {
    if (!has_reply_body()) return fail(Code::unavailable, msg("http.no_body", "This reply can have no body."));
    return piece.empty() ? Result<>() : wait_until_sent(send(piece, Part::piece));
  }

 private:
  enum class Phase { idle, receiving, working, sending };
  enum class Part { head, piece, rest };

  void spawn(Task<> task) {
    asio::co_spawn(server_.io, std::move(task), [self = shared_from_this()](const std::exception_ptr& thrown) {
      if (thrown) log(LogLevel::error, "A connection failed unexpectedly.");
    });
  }

  ErrorCode wait_for(Task<ErrorCode> task) {
    return asio::co_spawn(server_.io, std::move(task), asio::use_future).get();
  }

  Result<> wait_until_sent(Task<ErrorCode> task) {
    return wait_for(std::move(task))
               ? fail(Code::unavailable, msg("http.client_left", "The client has left, or has stopped reading."))
               : Result<>();
  }

  void enter(Phase phase) {
    phase_ = phase;
    since_ = Clock::now();
  }

  /// Records the size of this connection's request body. Gives false if the server then holds too many bytes.
  bool reserve_body(size_t bytes) {
    server_.held_bytes += bytes - std::exchange(held_bytes_, bytes);
    return bytes <= kReadBytes || server_.held_bytes <= server_.options.max_held_bytes;
  }

  Task<> read_request() {
    enter(Phase::idle);
    current_.reset();
    if (buffer_.size() == 0) {
      buffer_.shrink_to_fit();
      if (server_.stopping) close_if_idle();
      const auto [error] = co_await socket_.async_wait(socket_.wait_read, with_timeout(server_.options.idle_timeout));
      if (error) co_return;
    }
    enter(Phase::receiving);
    auto& parser = current_.emplace().parser;
    parser.header_limit(kMaxHeadBytes);
    parser.body_limit(boost::none);
    const auto [error, _] =
        co_await beast::http::async_read_header(socket_, buffer_, parser, with_timeout(server_.options.stall_timeout));
    if (error == beast::http::error::end_of_stream) co_return;
    if (const ErrorCode problem = error ? error : read_head()) {
      current_->parser.get().keep_alive(false);
      co_await answer(refuse_head(problem));
    } else if (auto started = dispatch(); !started) {
      co_await answer(error_response(started.error()));
    }
  }

  ErrorCode read_head() {
    const auto& head = current_->parser.get();
    const std::string_view target = head.target();
    if (!target.starts_with('/')) return beast::http::error::bad_target;
    // Otherwise the body would be read as the next request.
    if (head.contains(beast::http::field::transfer_encoding) && !current_->parser.chunked()) {
      return beast::http::error::bad_transfer_encoding;
    }
    const size_t mark = std::min(target.find('?'), target.size());
    Request& request = current_->request;
    request.method = head.method_string();
    request.path = target.substr(0, mark);
    request.query = target.substr(std::min(mark + 1, target.size()));
    request.peer = peer_;
    for (const auto& field : head) request.headers.emplace_back(field.name_string(), field.value());
    return {};
  }

  Result<> dispatch() {
    enter(Phase::working);
    if (current_->parser.is_done()) watch_for_hang_up();
    return server_.pool.run([self = shared_from_this()]() mutable {
      auto result = self->run_handler();
      // The last reference must be dropped on the I/O thread.
      auto& io = self->server_.io;
      asio::post(io, [self = std::move(self), result = std::move(result)]() mutable {
        self->spawn(self->answer(std::move(result)));
      });
    });
  }

  Result<Response> run_handler() try { return server_.handler(*this); } catch (const std::exception& thrown) {
    std::ignore = report_exception("A request", thrown);
    return fail(Code::internal, msg("http.unexpected", "The request failed unexpectedly."));
  }

  void watch_for_hang_up() {
    socket_.async_receive(asio::buffer(&peeked_, 1), socket_.message_peek,
                          [self = shared_from_this(), stop = current_->stop](ErrorCode error, size_t) mutable {
                            if (error && error != asio::error::operation_aborted) stop.request_stop();
                          });
  }

  Task<ErrorCode> receive_body(size_t limit) {
    auto& parser = current_->parser;
    parser.body_limit(limit);
    parser.eager(true);
    ErrorCode error;
    if (parser.get().version() == 11 && beast::iequals(parser.get()[beast::http::field::expect], "100-continue")) {
      constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
      enter(Phase::sending);
      std::tie(error, std::ignore) =
          co_await asio::async_write(socket_, asio::buffer(kContinue), with_timeout(server_.options.stall_timeout));
    }
    buffer_.reserve(std::min<size_t>(parser.content_length().value_or(kReadBytes), kReadBytes));
    while (!error && !parser.is_done()) {
      enter(Phase::receiving);
      std::tie(error, std::ignore) =
          co_await beast::http::async_read_some(socket_, buffer_, parser, with_timeout(server_.options.stall_timeout));
      if (!error && !reserve_body(parser.get().body().size())) error = asio::error::no_buffer_space;
    }
    enter(Phase::working);
    if (!error) watch_for_hang_up();
    co_return error;
  }

  bool status_has_body() const { return current_->reply.result_int() != 204 && current_->reply.result_int() != 304; }
  bool has_reply_body() const { return status_has_body() && current_->request.method != "HEAD"; }

  /// `length` is unset for a stream.
  void write_head(int status, const Headers& headers, std::optional<size_t> length) {
    const auto& parser = current_->parser;
    auto& reply = current_->reply;
    reply.result(status);
    for (const auto& [name, value] : headers) add_header(name, value);
    const bool old_client = parser.get().version() == 10;
    if (status_has_body() && length) reply.content_length(*length);
    if (status_has_body() && !length && !old_client) reply.chunked(true);
    reply.keep_alive(parser.is_done() && parser.get().keep_alive() && !old_client && !server_.stopping);
  }

  Task<ErrorCode> open_stream(int status, const Headers& headers) {
    write_head(status, headers, std::nullopt);
    current_->streaming = true;
    co_return co_await send({}, Part::head);
  }

  Task<ErrorCode> send(std::string_view bytes, Part part) {
    enter(Phase::sending);
    auto& serializer = current_->serializer;
    current_->reply.body() = {bytes.empty() ? nullptr : const_cast<char*>(bytes.data()), bytes.size(),
                              part != Part::rest};
    serializer.split(part == Part::head);
    ErrorCode error = socket_.is_open() ? ErrorCode() : asio::error::not_connected;
    while (!error && !(part == Part::head ? serializer.is_header_done() : serializer.is_done())) {
      std::tie(error, std::ignore) =
          co_await beast::http::async_write_some(socket_, serializer, with_timeout(server_.options.stall_timeout));
    }
    if (!error || error == beast::http::error::need_buffer) co_return ErrorCode();
    current_->stop.request_stop();
    close();
    co_return error;
  }

  Task<> answer(Result<Response> result) {
    std::string().swap(current_->parser.get().body());
    reserve_body(0);
    ErrorCode error;
    // Ends the watch for a hang-up.
    std::ignore = socket_.cancel(error);
    if (!current_->streaming) {
      const Response response = result ? *std::move(result) : error_response(result.error());
      write_head(response.status, response.headers, response.body.size());
      error = co_await send(response.body, has_reply_body() ? Part::rest : Part::head);
    } else if (has_reply_body()) {
      if (!result) co_return;
      error = co_await send({}, Part::rest);
    }
    if (!error) spawn(current_->reply.keep_alive() ? read_request() : drain());
  }

  /// Closing with input unread would reset the connection, and the client could lose the reply.
  Task<> drain() {
    enter(Phase::idle);
    ErrorCode error;
    std::ignore = socket_.shutdown(socket_.shutdown_send, error);
    if (server_.stopping) close_if_idle();
    buffer_.clear();
    while (!error && Clock::now() < since_ + kDrainTimeout) {
      std::tie(error, std::ignore) =
          co_await socket_.async_read_some(buffer_.prepare(kReadBytes), with_timeout(kDrainTimeout));
    }
  }

  ServerState& server_;
  asio::executor_work_guard<asio::io_context::executor_type> work_{server_.io.get_executor()};
  Protocol::socket socket_;
  Peer peer_;
  beast::flat_buffer buffer_{2 * kReadBytes};
  std::optional<RequestState> current_;
  Phase phase_ = Phase::idle;
  Clock::time_point since_ = Clock::now();
  size_t held_bytes_ = 0;
  char peeked_ = 0;
};

class RunningServer final : public Server {
 public:
  RunningServer(const ServerOptions& options, Handler handler) : server_{options, std::move(handler)} {}

  Result<> listen() {
    const ServerOptions& options = server_.options;
    if (options.port) TRY(listen_on_port(tcp_acceptor_, options.host, *options.port));
    if (!options.socket.empty()) TRY(listen_on_socket(local_acceptor_, options.socket));
    if (options.port) port_ = tcp_acceptor_.local_endpoint().port();
    const size_t files = raise_open_file_limit(options.max_connections * kFilesPerConnection);
    max_connections_ = std::min(options.max_connections, files / kFilesPerConnection);
    asio::co_spawn(server_.io, accept(tcp_acceptor_), asio::detached);
    asio::co_spawn(server_.io, accept(local_acceptor_), asio::detached);
    thread_ = std::jthread([this] { server_.io.run(); });
    return {};
  }

  ~RunningServer() override {
    if (!thread_.joinable()) return;
    std::error_code ignored;
    std::filesystem::remove(server_.options.socket, ignored);
    asio::post(server_.io, [this] { stop(); });
  }

  uint16_t port() const override { return port_; }

  std::chrono::milliseconds idle_time() const override {
    const auto time = Clock::now();
    return std::chrono::floor<std::chrono::milliseconds>(time - std::min(time, server_.idle_since.load()));
  }

 private:
  template <class Acceptor>
  Task<> accept(Acceptor& acceptor) {
    asio::steady_timer pause(server_.io);
    while (acceptor.is_open()) {
      typename Acceptor::protocol_type::socket socket(server_.io);
      const ErrorCode error = std::get<0>(co_await acceptor.async_accept(socket, asio::as_tuple(asio::deferred)));
      // At the limit on files or connections, further clients wait in the listen backlog.
      for (bool full = error || !make_room(); full && acceptor.is_open(); full = !error && !make_room()) {
        pause.expires_after(10ms);
        co_await pause.async_wait(asio::deferred);
      }
      if (error || !acceptor.is_open()) continue;
      const Peer peer = set_up_socket(socket);
      std::make_shared<Connection>(server_, std::move(socket), peer)->start();
    }
  }

  bool make_room() {
    if (server_.connections.size() < max_connections_) return true;
    Connection* oldest = std::ranges::min(server_.connections, {}, &Connection::waiting_since);
    if (oldest->waiting_since() == Clock::time_point::max()) return false;
    oldest->close();
    return true;
  }

  void stop() {
    server_.stopping = true;
    tcp_acceptor_.close();
    local_acceptor_.close();
    if (server_.connections.empty()) return;
    for (Connection* connection : server_.connections) connection->close_if_idle();
    server_.grace.expires_after(server_.options.grace);
    server_.grace.async_wait([this](ErrorCode) {
      for (Connection* connection : server_.connections) connection->cancel();
    });
  }

  ServerState server_;
  size_t max_connections_ = 0;
  uint16_t port_ = 0;
  Tcp::acceptor tcp_acceptor_{server_.io};
  Local::acceptor local_acceptor_{server_.io};
  /// Ends after the last connection has closed.
  std::jthread thread_;
};

}  // namespace

Response json_response(Json body, int status) {
  Response response{status, {{"Content-Type", "application/json"}}, dump(body) + "\n"};
  response.json = std::move(body);
  return response;
}

Response error_response(const Error& error) { return json_response(to_json(error), http_status(error.code)); }

Result<> check_can_listen(const std::string& host, uint16_t port) {
  asio::io_context io;
  Tcp::acceptor acceptor(io);
  return listen_on_port(acceptor, host, port);
}

Result<std::unique_ptr<Server>> Server::start(const ServerOptions& options, Handler handler) {
  auto server = std::make_unique<RunningServer>(options, std::move(handler));
  TRY(server->listen());
  return server;
}

}  // namespace memoor::http
