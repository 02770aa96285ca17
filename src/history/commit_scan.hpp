#pragma once

// Scanning commits for text that must stay out of Git, and finding the commits that the remote lacks.

#include "history/exclusion_rules.hpp"

namespace memoor {

/// A violation in one version of a file or, with an empty path, in the commit's message.
struct Finding {
  git::Id commit;
  std::string path;
  git::Id blob;
  Violation violation;

  /// The name that the owner sees: the path, or for a message such as `commit:3f2a9c1b07`.
  std::string name() const;
  Result<std::string> bytes(const git::Repository& git) const;
};

/// Checks each commit's message, and the versions of files that the commit adds.
Result<std::vector<Finding>> scan_commit(const git::Repository& git, const git::Id& id, const ExclusionCheck& check);
Result<std::vector<Finding>> scan_commits(const git::Repository& git, std::span<const git::Id> commits,
                                          const ExclusionCheck& check);

/// From now on, allows the secrets that the branch's history has under this name. A folder means all its files. Private
/// text cannot be allowed.
Result<> allow_secrets(VaultReader& reader, const Home& home, std::string_view name);

/// Where sync keeps the remote's branches as it last saw them.
inline constexpr std::string_view kTrackingPrefix = "refs/remotes/memoor/";

/// `main` for `refs/heads/main`.
std::string short_branch_name(std::string_view branch);

/// True from a purge on this device until the remote's history has been replaced.
bool awaits_replacement(const Home& home);

/// The commits of the branch that the remote lacked at the last sync, or all of them if its history is to be replaced.
Result<std::vector<git::Id>> unsent_commits(const Home& home, const git::Repository& git);

}  // namespace memoor
