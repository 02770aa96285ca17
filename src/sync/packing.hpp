#pragma once

#include <stop_token>

#include "platform/files.hpp"

namespace memoor::sync {

/// Packs a repository's objects, if there are many loose ones or many packs. It drops no object and locks no branch, so
/// writes go on meanwhile.
Result<> pack_if_due(const Path& folder, const std::stop_token& stop);

}  // namespace memoor::sync
