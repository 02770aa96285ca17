#pragma once

#include "embedding/embedder.hpp"
#include "platform/files.hpp"

namespace memoor {

/// Makes a scratch home in the empty `folder`, saves a memory there, reads it back from the file and from Git after a
/// restart, and recalls it, by meaning too unless the model is `none`. The error says which step failed.
Result<> run_trial(const Path& folder, const embedding::Options& embedding);

}  // namespace memoor
