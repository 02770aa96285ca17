#pragma once

#include "memory/core.hpp"

namespace memoor {

/// Leaves nothing under the home folder of what the files and references no longer hold: not in Git's reflogs and
/// objects, the index, the audit log or the gateway's replay store. Not for the writer's thread.
Result<> erase_traces(Core& core);

}  // namespace memoor
