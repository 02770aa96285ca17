#pragma once

// Looking through commits for what must stay out of Git.

#include "memory/core.hpp"
#include "memory/keep_out.hpp"

namespace memoor::sync {

/// One version of a file, or with an empty path the commit's message.
struct Sighting {
  git::Id commit;
  std::string path;
  git::Id blob;
  Objection objection;

  /// What the owner calls it: the path, or such as `commit:3f2a9c1b07`.
  std::string name() const;
  Result<std::string> bytes(const git::Repository& git) const;
};

/// In a commit's message, and in the versions of files that it adds.
Result<std::vector<Sighting>> screen(const git::Repository& git, const git::Id& commit, const Judge& judge);
Result<std::vector<Sighting>> screen(const git::Repository& git, std::span<const git::Id> commits, const Judge& judge);

/// The commits of the branch that the remote lacked at the last sync, or all of them if its history is to be replaced.
Result<std::vector<git::Id>> unsent_commits(const Core& core, const git::Repository& git);

/// With the secrets that the owner has allowed.
Result<Terms> owners_terms(const Core& core);

/// Lets the secrets that the branch's history has under this name pass from now on. A folder stands for its files.
/// Private text cannot be let pass.
Result<> allow_secrets(Core& core, std::string_view name);

/// Where sync keeps the remote's branches as it last saw them.
inline constexpr std::string_view kTrackingPrefix = "refs/remotes/memoor/";

}  // namespace memoor::sync
