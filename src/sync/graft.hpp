#pragma once

#include "memory/keep_out.hpp"
#include "purge/scrubber.hpp"
#include "record/policy.hpp"
#include "sync/twins.hpp"

namespace memoor::sync {

inline constexpr std::string_view kPurgesFolder = "audit/purges";

/// Makes the commits that a purged history lacks again on top of it, one for one, without what was purged.
class Graft {
 public:
  /// The new commits are staged in `repository`. If `withholds` is set, they leave out the files that it objects to.
  Graft(git::Repository& repository, Twins twins, PurgeTargets targets, const Policy& policy, Judge withholds = {})
      : repository_(repository),
        twins_(std::move(twins)),
        targets_(std::move(targets)),
        policy_(policy),
        withholds_(std::move(withholds)) {}
  Graft(const Graft&) = delete;

  /// What stands for an old commit in the new history.
  Result<git::Id> carry(const git::Id& tip);

 private:
  Result<git::Id> copy(const git::Commit& commit);
  std::string message_for(const git::Commit& commit) const;

  git::Repository& repository_;
  Twins twins_;
  PurgeTargets targets_;
  Scrubber scrubber_{targets_};
  const Policy& policy_;
  Judge withholds_;
};

/// All that stands for these records in a repository. No record that quotes them is spared.
Result<PurgeTargets> traces_of(const Path& folder, const std::set<std::string>& ids);

}  // namespace memoor::sync
