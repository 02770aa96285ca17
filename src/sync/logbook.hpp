#pragma once

#include <map>

#include "git/repository.hpp"
#include "sync/sync.hpp"

namespace memoor::sync {

/// What sync remembers from one run of the program to the next. It holds no text, and no name made from any.
struct Logbook {
  /// A digest of the settings that the rest belongs to.
  std::string settings;
  /// A digest of the address that turned out to be private, or that the owner allowed.
  std::string cleared;
  /// The last tip of the remote whose work this device has.
  git::Id remote_tip;
  /// A digest of those that waited at the last try.
  std::string proposals;
  std::optional<Instant> tried_at, synced_at;
  bool failed = false;
  std::optional<SyncNeed> needs;
  /// The pull requests that this device follows, by number, each with the commit that it proposes.
  std::map<int64_t, git::Id> pulls;

  /// Blank if the file is missing or damaged, or was written for another remote or forge.
  static Logbook load(const ServiceOptions& options);
  Result<> save(const ServiceOptions& options) const;
};

}  // namespace memoor::sync
