#pragma once

// The body of `POST /v1/sessions/import`, which an upload's import sends too.

#include "memory/project/projects.hpp"
#include "sessions/turn_keeper.hpp"

namespace memoor::importers {

inline constexpr size_t kMaxTranscriptRequestBytes = size_t{32} << 20;

struct TranscriptTarget {
  const sessions::TurnKeeper& keeper;
  Projects& projects;

  /// Parses the request and keeps its turns. Gives the reply.
  Result<Json> keep(const access::Client& caller, const Json& request) const;
};

}  // namespace memoor::importers
