#pragma once

#include <string_view>

#include "support/json_fwd.hpp"

namespace memoor {

/// `secret_detected` if the text holds a secret. The error calls the text `name`.
Result<> refuse_secret(std::string_view name, std::string_view text);

/// The same for every text in a request, and for its idempotency key. Members that only quote stored text are skipped,
/// so that a request can edit a secret out.
Result<> refuse_secrets(const Json& request, std::string_view key = {});

}  // namespace memoor
