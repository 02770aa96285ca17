#pragma once

#include "memory/core.hpp"

namespace memoor {

/// Turns each addition of a proposal into a repeat if its fact has been saved while it waited, as it would have been
/// had it come later. On the writer's thread.
Result<> settle_repeats(Core& core, vault::Vault& vault, const vault::TransactionInfo& proposal,
                        vault::TransactionBody& body);

}  // namespace memoor
