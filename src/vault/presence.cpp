#include "vault/presence.hpp"

#include "git/repository.hpp"
#include "record/layout.hpp"

namespace memoor::vault {

bool holds_vault(const Path& folder) {
  std::error_code ignored;
  return exists(git::scratch_in(folder / ".git"), ignored) || exists(folder / kPolicyPath, ignored);
}

std::unexpected<Error> gone_missing(Side side) {
  if (side == Side::state) {
    return fail(Code::unavailable, "The private store is missing: state/private has been moved or deleted.",
                "Memoor goes on by itself once the folder is back. A restart makes an empty one.");
  }
  return fail(Code::unavailable, "The vault is missing: its folder has been moved, deleted or unmounted.",
              "Memoor goes on by itself once the folder is back. `memoor doctor` says where it should be.");
}

}  // namespace memoor::vault
