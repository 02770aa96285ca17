#pragma once

#include "access/registry.hpp"
#include "memory/write/repeats.hpp"

namespace memoor {

/// Turns each addition of a proposal into a repeat if its fact has been saved while it waited, as it would have been
/// had it come later. On the writer's thread.
Result<> settle_repeats(vault::Vault& vault, access::Registry& registry, MergeMode merge,
                        const vault::TransactionInfo& proposal, vault::TransactionBody& body);

}  // namespace memoor
