#pragma once

#include <stop_token>

#include "platform/files.hpp"
#include "support/home.hpp"
#include "support/time.hpp"

namespace memoor::restore {

struct Unpacked {
  /// Unset for an archive that was made with `tar`.
  std::optional<Instant> made_at;
  /// False if the archive held no vault, so that the present one was copied.
  bool has_vault = true;
};

/// Unpacks a backup as the new home `staged`, with its vault inside. Refuses one that is damaged, is no backup, or was
/// made by a newer Memoor.
Result<Unpacked> unpack_backup(const Path& file, const Home& staged, const Path& present_vault,
                               const std::stop_token& stop);

}  // namespace memoor::restore
