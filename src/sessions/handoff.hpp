#pragma once

#include "access/client.hpp"
#include "memory/context/note_format.hpp"
#include "sessions/turn_store.hpp"
#include "vault/view.hpp"

namespace memoor::sessions {

/// With a turn's notes, this stays under the 10,000 characters that agents take from a hook.
inline constexpr size_t kHandoffTokens = 850;

struct HandoffRequest {
  const access::Client& reader;
  /// The session that gets it. If that has had a handoff, only what is newer counts.
  const Session& session;
  /// Empty gives no turns.
  std::string place;
  std::optional<Instant> expired_before;
};

/// Where work in a project last stopped: the last turns, the last note of a session, and the proposals that wait.
struct Handoff {
  /// A block for the model. Empty if there is nothing to tell.
  std::string text;
  /// The records in it.
  std::vector<std::string> records;
  size_t proposals = 0;
};

Result<Handoff> make_handoff(TurnStore& store, vault::View& view, const HandoffRequest& request);

}  // namespace memoor::sessions
