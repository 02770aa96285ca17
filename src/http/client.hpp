#pragma once

#include <functional>
#include <stop_token>

#include "http/message.hpp"
#include "platform/files.hpp"

namespace memoor::http {

struct Reply {
  int status = 0;
  Headers headers;
  std::string body;
  /// The headers of the redirects that were followed to get here.
  Headers redirect_headers;
};

struct Call {
  std::string method = "GET";
  /// `http` or `https`.
  std::string url;
  Headers headers;
  std::string body;
  /// Connect to this Unix socket instead of the URL's host.
  Path socket;
  bool follow_redirects = false;
  /// Give up after this long without a byte.
  std::chrono::milliseconds stall_timeout{30'000};
  std::stop_token stop;
  /// If set, gets the body of a 2xx reply piece by piece, and `Reply::body` stays empty. An error ends the call.
  std::function<Result<>(int status, std::string_view piece)> receive;
  /// If set, gets the status and headers of a 2xx reply before `receive` gets its first piece. An error ends the call.
  std::function<Result<>(const Reply& head)> begin;
  /// Give up after this long in all. Zero means no limit.
  std::chrono::milliseconds timeout{0};
  /// The most bytes that `Reply::body` may take. More is `upstream_failed`.
  size_t limit = SIZE_MAX;
};

/// A blocking client that keeps its connections open, for one thread at a time. It verifies certificates and honours
/// the usual proxy and certificate variables; loopback is never sent to a proxy.
class Client {
 public:
  Client();

  /// Any status is a reply. No reply is `upstream_failed`, with the host and the cause, and a stopped call is
  /// `unavailable`. A redirect to another origin carries no header that could hold a credential, and no body.
  Result<Reply> send(const Call& call);

 private:
  /// curl's multi handle, which holds the open connections.
  std::unique_ptr<void, void (*)(void*)> multi_;
};

}  // namespace memoor::http
