#pragma once

#include "support/error.hpp"

namespace memoor {

/// The message and then the hint, for a place that has room for one text.
inline std::string sentences_of(const Error& error) {
  return error.hint.empty() ? error.message : error.message + " " + error.hint;
}

}  // namespace memoor
