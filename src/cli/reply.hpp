#pragma once

// Reading the server's JSON. A member that is missing or of another type reads as empty, since a remote server may be
// of another version.

#include <string>

#include "support/members.hpp"

namespace memoor::cli {

/// A member as one sanitized line, for display.
std::string cell(const Json& object, std::string_view name);

/// The error in `{"error": {...}}`.
Error error_in(const Json& reply);

}  // namespace memoor::cli
