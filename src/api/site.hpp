#pragma once

#include <atomic>

#include "api/listen_options.hpp"

namespace memoor::api {

/// The address under which the server names itself, in links and to OAuth clients. No request has a say in it.
class Site {
 public:
  explicit Site(const ListenOptions& options);

  void set_port(uint16_t port) { port_ = port; }

  /// The public URL, else the address that it listens on, with no slash at the end. Empty if no port is open.
  std::string url() const;

  /// The page that signs a browser in with this code.
  std::string sign_in_url(std::string_view code) const;

 private:
  std::string public_url_;
  std::string host_;
  std::atomic<uint16_t> port_;
};

}  // namespace memoor::api
