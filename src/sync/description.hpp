#pragma once

#include "memory/results.hpp"

namespace memoor::sync {

struct Description {
  std::string title, body;
};

/// A proposal, as an owner is shown it, for a pull request. All that a client wrote is fenced, so that it can mention
/// nobody, close no issue and load no image.
Description describe(const TransactionSummary& proposal);

}  // namespace memoor::sync
