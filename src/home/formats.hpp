#pragma once

// The format versions of what cannot be rebuilt: the vault and `state/`.

#include "platform/files.hpp"

namespace memoor {

/// Refuses either folder if a newer Memoor wrote it. Writes nothing, and takes a missing folder for a new one.
Result<> check_formats(const Path& vault, const Path& state);

/// Gives `state/` the present version. An older one needs no other change: what it lacks is made when it is opened.
Result<> mark_format(const Path& state);

}  // namespace memoor
