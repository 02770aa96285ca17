#pragma once

// Moving a home to another vault, together with the memories of its earlier vaults.

#include "platform/files.hpp"
#include "support/home.hpp"

namespace memoor {

struct Relocation {
  /// The files that were added to lay the vault out.
  std::vector<std::string> created;
  /// The vaults whose memories were brought along, and the folders in which a copy of them is left.
  std::vector<Path> sources, copies;
};

/// Keeps the folders that hold a vault other than `vault`.
std::vector<Path> other_vaults(const Path& vault, std::vector<Path> folders);

/// Makes `folder` a vault, and brings into it the records, history, proposals and uncommitted notes of each of
/// `sources`. It overwrites nothing, and changes no folder outside the home. The caller owns the home, and has no
/// service open. After a crash, running it again finishes it.
Result<Relocation> relocate(const Path& folder, const Home& home, std::span<const Path> sources);

}  // namespace memoor
