#pragma once

#include "memory/read/recaller.hpp"

namespace memoor {

/// Fills in `recall.reasons`: each hit's dependencies and source, and theirs. Within `max_tokens`, the reasons of a hit
/// go before weaker hits, which may be dropped.
Result<> add_reasons(vault::View& view, const access::Client& caller, const RecallRequest& request, Recall& recall);

/// The recall with each reason as one more memory, after its hit.
Recall with_reasons_inline(Recall recall);

}  // namespace memoor
