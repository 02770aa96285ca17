#pragma once

// An HTTP/1.1 server. One thread does all the waiting on sockets; each request's handler runs on a thread of its own
// and may block for as long as it needs.

#include <functional>
#include <stop_token>

#include "http/message.hpp"
#include "platform/files.hpp"

namespace memoor::http {

/// Where a connection comes from.
enum class Peer { socket, loopback, remote };

/// The request line and the headers.
struct Request {
  std::string method;
  /// Both as sent, still percent-encoded. The query has no `?`.
  std::string path;
  std::string query;
  Headers headers;
  Peer peer = Peer::remote;

  std::optional<std::string_view> header(std::string_view name) const { return find_header(headers, name); }
};

/// The server sets `Content-Length`, `Transfer-Encoding` and `Connection` itself, and sends no body for `HEAD`.
struct Response {
  int status = 200;
  Headers headers;
  std::string body;
  /// What `json_response` made the body from. It is not sent.
  Json json;
};

Response json_response(Json body, int status = 200);

/// The error's JSON form, with its status.
Response error_response(const Error& error);

/// One request, as its handler sees it. It is valid, on the handler's thread, until the handler returns.
class Exchange {
 public:
  virtual const Request& request() const = 0;

  /// Waits for the whole body; call it once. A declared length over `limit` is `too_large` before a byte is read.
  virtual Result<std::string> read_body(size_t limit) = 0;

  /// Adds a header to the reply, even if the reply is an error.
  virtual void add_header(std::string name, std::string value) = 0;

  /// Sends the head of a reply whose body follows in pieces. From then on the handler's result only says how the body
  /// ends: any `Response` ends it cleanly, and an error cuts the connection, so that the client can tell.
  virtual Result<> begin(int status, const Headers& headers) = 0;

  /// The status given to `begin`, or 0.
  virtual int streamed_status() const = 0;

  /// Sends a piece at once, and waits while the client is slow. Fails if the client has left or has stopped reading.
  virtual Result<> write(std::string_view piece) = 0;

  /// Stopped as soon as the client hangs up, or when the server's `grace` period has ended. Its callbacks must not
  /// block.
  virtual std::stop_token stop_token() const = 0;

 protected:
  ~Exchange() = default;
};

/// An error is answered with `error_response`.
using Handler = std::function<Result<Response>(Exchange&)>;

struct ServerOptions {
  /// An IPv4 or IPv6 address, or a name.
  std::string host = "127.0.0.1";
  /// 0 picks a free port. Unset opens none.
  std::optional<uint16_t> port;
  /// A Unix socket that only this user can open, in place of any left there before. Empty opens none.
  Path socket;

  /// How long a connection may wait for its next request. Longer than clients and proxies keep theirs, so that they
  /// are the ones to close it.
  std::chrono::milliseconds idle_timeout{130'000};
  /// How long a request's head may take from its first byte, and how long a body or a reply may stall.
  std::chrono::milliseconds stall_timeout{30'000};
  /// How long streams and uploads may go on once the server is stopping.
  std::chrono::milliseconds grace{5'000};
  /// Past this, a new connection takes the place of the one that has waited longest without a request.
  size_t max_connections = 4'096;
  /// The total size of the bodies of all unanswered requests. Above it, only short bodies are read.
  size_t max_held_bytes = size_t{512} << 20;
};

/// Fails with the error that `Server::start` would give for this host and port.
Result<> check_can_listen(const std::string& host, uint16_t port);

class Server {
 public:
  /// Returns once it is listening. A port that is taken is `already_exists`.
  static Result<std::unique_ptr<Server>> start(const ServerOptions& options, Handler handler);

  /// Stops listening, and returns when every handler has returned and its reply is sent.
  virtual ~Server() = default;

  /// 0 if none is open.
  virtual uint16_t port() const = 0;

  /// How long it has had no open connection.
  virtual std::chrono::milliseconds idle_time() const = 0;
};

}  // namespace memoor::http
