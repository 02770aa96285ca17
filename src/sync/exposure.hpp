#pragma once

// What a remote's address gives away, and to whom the remote is open.

#include <stop_token>

#include "server/service.hpp"

namespace memoor::sync {

/// The text with the user name and password taken out of every URL in it.
std::string without_passwords(std::string text);

/// Where a repository that is reached over HTTP or SSH would be read on the web. Empty for any other.
std::string web_address(const std::string& address);

/// Whether the repository at this address can be read with no credential.
Result<bool> is_public(const std::string& address, const ForgeOptions& forge, const std::stop_token& stop);

}  // namespace memoor::sync
