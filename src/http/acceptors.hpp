#pragma once

// Opening the server's listening sockets. Only for use inside `http/`.

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>

#include "platform/files.hpp"

namespace memoor::http {

using Tcp = boost::asio::ip::tcp;
using Local = boost::asio::local::stream_protocol;

/// If the host is a name with several addresses, an IPv4 one is preferred.
Result<> listen_on_port(Tcp::acceptor& acceptor, const std::string& host, uint16_t port);

/// Replaces any file at that path with a socket that only this user can open.
Result<> listen_on_socket(Local::acceptor& acceptor, const Path& path);

}  // namespace memoor::http
