#pragma once

#include "tidy/tidy.hpp"

namespace memoor::tidy {

/// Starts the thread that saves recalls, drafts from finished conversations and, if `every` is set, runs tidy at that
/// interval. The arguments must outlive the thread.
std::jthread start_scheduler(Tidy& tidy, Drafter& drafter, TidyStore& store, const VaultReader& reader,
                             std::optional<std::chrono::seconds> every);

}  // namespace memoor::tidy
