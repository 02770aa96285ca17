#pragma once

#include <functional>

#include "api/listen_options.hpp"
#include "gateway/options.hpp"

namespace memoor {

class Service;

struct ServerOptions {
  api::ListenOptions listen;
  gateway::Options gateway;
  /// If set, `POST /local/yield` on the private socket calls it: another process wants to own the vault.
  std::function<void()> on_yield;
};

/// Serves every front end over HTTP, on threads of its own.
class Server {
 public:
  /// Returns once it is listening. The service must outlive it.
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

}  // namespace memoor
