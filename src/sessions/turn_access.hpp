#pragma once

#include "access/client.hpp"
#include "sessions/turn_store.hpp"
#include "vault/view.hpp"

namespace memoor::sessions {

/// Decides which turns one reader may see, for one request. A turn may repeat any note that its session had been given,
/// so the reader must be allowed each of those as it is now.
class TurnAccess {
 public:
  TurnAccess(TurnStore& store, vault::View& view, const access::Client& reader)
      : store_(store), view_(view), reader_(reader) {}

  Result<bool> admits(const Turn& turn);

 private:
  Result<bool> may_see_record(const std::string& id);
  /// The first turn of the session that had a record which the reader may not see.
  Result<int64_t> first_closed_turn(int64_t session);

  TurnStore& store_;
  vault::View& view_;
  const access::Client& reader_;
  std::map<std::string, bool> records_;
  std::map<int64_t, int64_t> sessions_;
};

}  // namespace memoor::sessions
