#pragma once

#include "memory/read/reads.hpp"

namespace memoor {

/// Takes a piece of an export, with the memories that are in it.
using PieceWriter = std::function<Result<>(std::string_view piece, std::span<const Memory> memories)>;

/// Writes a page of Markdown for each domain that has notes, piece by piece. Unless the request says otherwise, it
/// stops at the level `internal` and leaves out `sessions`. `request.page` is ignored.
Result<> export_markdown(const Reads& reads, const access::Client& caller, ListRequest request,
                         const PieceWriter& write);

}  // namespace memoor
