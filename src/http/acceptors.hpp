#pragma once

// Opening the server's listening sockets. Only for use inside `http/`.

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/local/stream_protocol.hpp>

#include "http/message.hpp"
#include "platform/socket_path.hpp"

namespace memoor::http {

using Tcp = boost::asio::ip::tcp;
using Local = boost::asio::local::stream_protocol;

/// If the host is a name with several addresses, an IPv4 one is preferred.
inline Result<Tcp::endpoint> resolve_host(Tcp::resolver resolver, const std::string& host, uint16_t port) {
  namespace errors = boost::asio::error;
  boost::system::error_code error = errors::host_not_found;
  // Asio would take an empty name for this machine.
  const auto found = unbracket(host).empty() ? Tcp::resolver::results_type()
                                             : resolver.resolve(unbracket(host), std::to_string(port), error);
  for (const auto& entry : found) {
    if (entry.endpoint().address().is_v4()) return entry.endpoint();
  }
  if (!found.empty()) return std::next(found.begin(), std::ssize(found) - 1)->endpoint();
  // Asio's own wording for these two is obscure.
  std::string cause = error == errors::host_not_found ? "Name or service not known" : error.message();
  if (error == errors::host_not_found_try_again) cause = "Temporary failure in name resolution";
  return fail(Code::invalid_request, msg("server.unknown_host", "Could not find the host {}: {}.", quote(host), cause));
}

inline Result<> listen_on_port(Tcp::acceptor& acceptor, const std::string& host, uint16_t port) try {
  const Tcp::endpoint endpoint = TRY(resolve_host(Tcp::resolver(acceptor.get_executor()), host, port));
  acceptor.open(endpoint.protocol());
  acceptor.set_option(Tcp::acceptor::reuse_address(true));
  if (endpoint.address().is_v6()) acceptor.set_option(boost::asio::ip::v6_only(false));
  acceptor.bind(endpoint);
  acceptor.listen();
  return {};
} catch (const boost::system::system_error& error) {
  const auto message =
      msg("server.cannot_listen", "Could not listen on {}: {}.", authority(host, port), error.code().message());
  if (error.code() != boost::asio::error::address_in_use)
    return fail(Code::invalid_request, message, msg("server.check_address", "Check --host and --port."));
  return fail(Code::already_exists, message, msg("server.free_port", "Stop what uses it, or choose another --port."));
}

/// Replaces any file at that path with a socket that only this user can open.
inline Result<> listen_on_socket(Local::acceptor& acceptor, const Path& path) try {
  const SocketPath socket = TRY(SocketPath::of(path));
  std::error_code error;
  std::filesystem::remove(path, error);
  acceptor.open();
  acceptor.bind(socket.path.string());
  // Nobody can connect before `listen`, so the socket is never open to other users.
  permissions(path, std::filesystem::perms{0600}, error);
  if (error) return file_error("listen on", path, error);
  acceptor.listen();
  return {};
} catch (const boost::system::system_error& error) {
  return file_error("listen on", path, error.code());
}

}  // namespace memoor::http
