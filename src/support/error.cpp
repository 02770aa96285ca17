#include "support/error.hpp"

#include "support/json.hpp"

namespace memoor {
namespace {

std::pair<std::string_view, int> describe(Code code) {
  switch (code) {
    case Code::invalid_request: return {"invalid_request", 400};
    case Code::unauthorized: return {"unauthorized", 401};
    case Code::forbidden: return {"forbidden", 403};
    case Code::not_found: return {"not_found", 404};
    case Code::method_not_allowed: return {"method_not_allowed", 405};
    case Code::revision_conflict: return {"revision_conflict", 409};
    case Code::idempotency_conflict: return {"idempotency_conflict", 409};
    case Code::already_exists: return {"already_exists", 409};
    case Code::too_large: return {"too_large", 413};
    case Code::unknown_operation: return {"unknown_operation", 422};
    case Code::path_outside_vault: return {"path_outside_vault", 422};
    case Code::source_required: return {"source_required", 422};
    case Code::revision_required: return {"revision_required", 422};
    case Code::secret_detected: return {"secret_detected", 422};
    case Code::unreadable_file: return {"unreadable_file", 422};
    case Code::writes_paused: return {"writes_paused", 423};
    case Code::internal: return {"internal", 500};
    case Code::storage_failed: return {"storage_failed", 500};
    case Code::upstream_failed: return {"upstream_failed", 502};
    case Code::unavailable: return {"unavailable", 503};
  }
  std::unreachable();
}

}  // namespace

std::unexpected<Error> fail(Code code, Message message, Message hint) {
  return std::unexpected(Error{code, std::move(message), std::move(hint)});
}

Message system_message(std::error_code cause) {
  using enum std::errc;
  const std::string text = cause.message();
  if (cause == no_space_on_device) return msg("system.disk_full", "{}", text);
  if (cause == permission_denied || cause == operation_not_permitted) return msg("system.not_permitted", "{}", text);
  if (cause == read_only_file_system) return msg("system.read_only", "{}", text);
  if (cause == no_such_file_or_directory) return msg("system.no_such_file", "{}", text);
  if (cause == connection_refused) return msg("system.connection_refused", "{}", text);
  if (cause == network_unreachable || cause == host_unreachable) return msg("system.no_network", "{}", text);
  return verbatim(text);
}

std::string_view name_of(Code code) { return describe(code).first; }

int http_status(Code code) { return describe(code).second; }

Json to_english_json(const Error& error) {
  Json body = {{"code", name_of(error.code)}, {"message", error.message}, {"hint", error.hint}};
  if (error.details) body.update(*error.details);
  return {{"error", std::move(body)}};
}

Json to_json(const Error& error) {
  Json json = to_english_json(error);
  if (const Json form = error.message.keyed(); !form.is_null()) {
    json["error"].update({{"message_keyed", form}, {"hint_keyed", error.hint.keyed()}});
  }
  return json;
}

}  // namespace memoor
