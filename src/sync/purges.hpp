#pragma once

#include "sync/branch.hpp"
#include "sync/remote.hpp"
#include "sync/twins.hpp"

namespace memoor::sync {

/// Exists from a purge on this device until the remote has been replaced.
Path replacement_flag(const Core& core);
bool awaits_replacement(const Core& core);

/// How the branch and a tip of the remote stand to the purges that either knows of.
class Purges {
 public:
  static Result<Purges> compare(Core& core, Branch& branch, const git::Id& theirs);

  /// Whether the branch, and whether the remote, has a commit that a purge replaced.
  bool linger_here() const { return linger_here_; }
  bool linger_there() const { return linger_there_; }
  /// Whether the remote knows of a purge that the branch does not.
  bool have_news() const { return have_news_; }

  /// Purges here what the remote's history has lost, and puts this device's own work on top of that history. The
  /// private store and private files on the disk stay. Gives what is left for the owner to do.
  Result<std::vector<std::string>> accept(Remote& remote);
  /// Takes in the work that the remote's old history has gained, without what was purged.
  Result<> salvage();
  /// Removes what was fetched of the old history.
  Result<> discard(Remote& remote);

 private:
  Purges(Core& core, Branch& branch, git::Id theirs) : core_(core), branch_(branch), theirs_(std::move(theirs)) {}

  Result<bool> linger_in(const git::Id& tip) const;
  Result<std::string> their_policy() const;
  /// Unset unless one side has purged files.
  Result<Judge> judge_of_files() const;
  Result<Dropped> purged_from(const git::Id& old_tip, const git::Id& new_tip) const;
  Result<> close_what_stays(const git::Id& ours);
  Result<> follow_mended(const std::map<std::string, git::Id>& old_blobs);

  Core& core_;
  Branch& branch_;
  git::Id theirs_;
  std::set<git::Id> replaced_;
  bool linger_here_ = false, linger_there_ = false, have_news_ = false, concern_files_ = false,
       concern_history_ = false;
};

}  // namespace memoor::sync
