#pragma once

#include "support/message.hpp"

namespace memoor {

/// The `kind` of a secret as an argument for a message. All keys and tokens share one key.
Message secret_name(std::string_view kind);

}  // namespace memoor
