#pragma once

// Exceptions are faults in the program. Only their type is logged, since their message could quote memory text.

#include <exception>
#include <string_view>

#include "support/error.hpp"

namespace memoor {

/// Logs that `what`, such as "A write", threw, and gives the `internal` error for it.
std::unexpected<Error> report_exception(std::string_view what, const std::exception& thrown);

/// The `Result` of a step, or the error for its exception. A thread that works in rounds then goes on to the next.
template <class Step>
auto guarded(std::string_view what, const Step& step) -> decltype(step()) {
  try {
    return step();
  } catch (const std::exception& thrown) {
    return report_exception(what, thrown);
  }
}

/// Has an exception that ends the program, in any thread, logged in the same way.
void report_uncaught_exceptions();

}  // namespace memoor
