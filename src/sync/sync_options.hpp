#pragma once

#include <chrono>
#include <string>

#include "support/home.hpp"

namespace memoor {

struct SyncOptions {
  /// The name or address of a Git remote. Empty means that nothing is pushed.
  std::string remote;
  /// How often to look for what other devices have pushed.
  std::chrono::seconds interval{60};
};

/// The GitHub, Gitea or Forgejo server on which proposals are also pull requests.
struct ForgeOptions {
  /// Empty means none.
  std::string url;
  /// `owner/name`.
  std::string repository;
  std::string token;
};

/// All the settings that sync uses.
struct SyncSettings {
  Home home;
  /// As configured, with links unresolved. The saved state is discarded if this text changes.
  std::filesystem::path vault;
  SyncOptions sync;
  ForgeOptions forge;
};

}  // namespace memoor
