#pragma once

#include "support/error.hpp"

namespace memoor {

/// The message and the hint as one string.
inline std::string message_with_hint(const Error& error) {
  return error.hint.empty() ? error.message : error.message + " " + error.hint;
}

}  // namespace memoor
