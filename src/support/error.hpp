#pragma once

#include <nlohmann/json_fwd.hpp>

#include <any>
#include <expected>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include "support/message.hpp"

namespace memoor {

/// Why something was refused or failed. The names are public: programs match on them.
enum class Code {
  invalid_request,
  unauthorized,
  forbidden,
  not_found,
  method_not_allowed,
  revision_conflict,
  idempotency_conflict,  ///< A transaction id was used again for a different request.
  already_exists,
  too_large,
  unknown_operation,
  path_outside_vault,
  source_required,
  revision_required,
  secret_detected,
  unreadable_file,  ///< The record's file has a fault that only its owner can mend.
  writes_paused,
  internal,
  storage_failed,
  upstream_failed,  ///< Another service did not answer, or answered with an error.
  unavailable,      ///< Nothing was done; the same request may work later.
};

/// A cause that code inside Memoor handles in a way of its own. It is never shown.
enum class Cause { other, damaged_repository };

struct Error {
  Code code = Code::internal;
  Message message;
  /// What to do next. May be empty.
  Message hint;
  /// More members for the error's JSON object.
  std::shared_ptr<const nlohmann::ordered_json> details;
  Cause cause = Cause::other;
  /// A typed value that a front end may show with the error, such as the record that a write conflicts with.
  std::any attachment;
};

template <class T = void>
using Result = std::expected<T, Error>;

[[nodiscard]] std::unexpected<Error> fail(Code code, Message message, Message hint = {});

inline Message message_with_hint(const Error& error) { return concatenate(error.message, error.hint); }

/// The system's words for an error. The usual ones have keys of their own.
Message system_message(std::error_code cause);

std::string_view name_of(Code code);
int http_status(Code code);

/// `{"error": {"code", "message", "hint", "message_keyed", "hint_keyed", ...details}}`.
nlohmann::ordered_json to_json(const Error& error);
/// The same without the keyed forms, for a model or a chat SDK.
nlohmann::ordered_json to_english_json(const Error& error);

}  // namespace memoor

/// Yields the value of a `Result`, or returns its error from the calling function.
#define TRY(...) MEMOOR_TRY_AS(MEMOOR_JOIN(tried_, __COUNTER__), __VA_ARGS__)
// NOLINTBEGIN(bugprone-macro-parentheses)
#define MEMOOR_TRY_AS(name, ...)                                \
  ({                                                            \
    auto name = (__VA_ARGS__);                                  \
    if (!name) return std::unexpected(std::move(name).error()); \
    *std::move(name);                                           \
  })
// NOLINTEND(bugprone-macro-parentheses)
#define MEMOOR_JOIN(a, b) MEMOOR_JOIN_EXPANDED(a, b)
#define MEMOOR_JOIN_EXPANDED(a, b) a##b
