#pragma once

#include <array>
#include <string_view>

namespace memoor {

enum class LogLevel { debug, info, warning, error };
inline constexpr std::array<std::string_view, 4> kLogLevelNames = {"debug", "info", "warning", "error"};
constexpr const auto& names_of(LogLevel) { return kLogLevelNames; }

void set_log_level(LogLevel level);

/// Writes a line to standard error. Never pass memory text, a query, a token, or a record's id or path, which can be
/// made from its text.
void log(LogLevel level, std::string_view message);

}  // namespace memoor
