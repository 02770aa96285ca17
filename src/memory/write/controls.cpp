#include "memory/write/controls.hpp"

namespace memoor {

Result<> Controls::set_paused(const access::Client& caller, bool paused) const {
  return audit_.as_owner(caller, paused ? "PAUSE" : "RESUME", "pause or resume writes", [&]() -> Result<> {
    TRY(registry_.set_paused(paused));
    // A write that had already passed the check has ended by the time the owner gets the answer.
    if (paused) (void)writer_.refresh();
    return {};
  });
}

Result<> Controls::reindex(const access::Client& caller) const {
  return audit_.as_owner(caller, "REINDEX", "rebuild the index", [&]() -> Result<> {
    TRY(writer_.refresh(vault::Vault::Depth::contents));
    // This fills PostgreSQL again, now or once it is reachable. The index's state tells which.
    if (has_remote_index_) (void)engine_.erase_removed();
    return {};
  });
}

}  // namespace memoor
