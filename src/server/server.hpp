#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "api/route.hpp"
#include "server/service.hpp"

namespace memoor::api {

struct ServerOptions {
  std::string host = "127.0.0.1";
  /// 0 picks a free port. Unset opens none, which leaves only the private socket.
  std::optional<uint16_t> port = 8001;
  bool trust_local = false;
  std::string public_url;
  /// How many requests each client but an owner may make in a minute.
  int64_t rate_limit = 120'000;
  /// The private socket. A caller there with no token is the owner.
  Path socket;
  /// If set, `POST /local/yield` on the private socket calls it: the caller wants to own the vault in our place.
  std::function<void()> on_yield;
  /// The routes of other front ends, served beside the REST routes and behind the same gate.
  Routes routes;
};

/// Refuses options that would be unsafe together. `Server::start` checks this too.
Result<> check_options(const ServerOptions& options);

/// Serves a service over HTTP, on threads of its own.
class Server {
 public:
  /// Returns once it is listening.
  static Result<std::unique_ptr<Server>> start(Service& service, const ServerOptions& options);

  /// Stops listening and answers the requests already accepted.
  virtual ~Server() = default;

  /// Such as `http://127.0.0.1:8001`. Empty if no port is open.
  virtual std::string url() const = 0;

  /// The page, at the public URL if there is one, that signs a browser in with this code.
  virtual std::string sign_in_url(std::string_view code) const = 0;

  /// How long it has had no open connection.
  virtual std::chrono::milliseconds idle_time() const = 0;
};

}  // namespace memoor::api
