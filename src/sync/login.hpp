#pragma once

// A user name and password in a remote's address. Every user of the machine can read the arguments of Git and of the
// programs that it starts, such as `git-remote-http`, so the login goes to them in the environment.

#include "git/program.hpp"

namespace memoor::sync {

/// An HTTP or FTP address without its password and its user name, which may itself be a token. Any other as it is.
std::string without_login(std::string address);

/// Has Git reach `address` without its login, even where its own settings name it with one, and get the login from a
/// credential helper that answers for that host alone. Does nothing if there is no login.
void pass_login(const std::string& address, git::Invocation& invocation);

}  // namespace memoor::sync
