#pragma once

#include <array>
#include <exception>

#include "support/error.hpp"

namespace memoor {

enum class LogLevel { debug, info, warning, error };
inline constexpr std::array<std::string_view, 4> kLogLevelNames = {"debug", "info", "warning", "error"};
constexpr const auto& names_of(LogLevel) { return kLogLevelNames; }

void set_log_level(LogLevel level);

/// Writes a line to standard error. Never pass memory text, a query, a token, or a record's id or path, which can be
/// made from its text.
void log(LogLevel level, std::string_view message);

// Exceptions are faults in the program. Only their type is logged, since their message could quote memory text.

/// Logs that `what`, such as "A write", threw, and gives the `internal` error for it.
std::unexpected<Error> report_exception(std::string_view what, const std::exception& thrown);

/// Runs `step`, and turns an exception into an error, so that a background thread can go on with its next job.
template <class Step>
auto catch_exceptions(std::string_view what, const Step& step) -> decltype(step()) {
  try {
    return step();
  } catch (const std::exception& thrown) {
    return report_exception(what, thrown);
  }
}

/// Installs a terminate handler that logs an uncaught exception, in any thread, in the same way.
void report_uncaught_exceptions();

}  // namespace memoor
