#pragma once

// Archives in the `.tar.gz` format, which the system's `tar` program writes and reads.

#include <stop_token>
#include <vector>

#include "platform/files.hpp"

namespace memoor::backup {

/// Packs each of `members` under its last name. `file` is private to the user, and appears only when it is complete.
Result<> pack(const Path& file, std::span<const Path> members, const std::stop_token& stop = {});

/// Unpacks into a new folder, and writes nothing outside it. Refuses an archive that is cut short or damaged.
Result<> unpack(const Path& file, const Path& folder, const std::stop_token& stop);

/// The error of work that a signal has stopped.
[[nodiscard]] std::unexpected<Error> interrupted();

}  // namespace memoor::backup
