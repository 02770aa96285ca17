#pragma once

#include "sync/branch.hpp"
#include "sync/forge.hpp"
#include "sync/logbook.hpp"
#include "sync/remote.hpp"

namespace memoor::sync {

/// Keeps proposals and their pull requests in step, for one sync. After a fault of the forge it asks the forge nothing
/// more, and the sync goes on.
class Pulls {
 public:
  /// `forge` may be null.
  Pulls(Core& core, Forge* forge, Logbook& logbook, Branch& branch, Remote& remote)
      : core_(core), forge_(forge), logbook_(logbook), branch_(branch), remote_(remote) {}

  /// Asks what has become of them. It comes before the fetch, which then has the merges.
  void look(const std::stop_token& stop);
  /// Gitea has no pull requests in an empty repository, and takes a moment to notice the first push.
  void look_after_first_push(const std::stop_token& stop);
  /// Follows them no longer, since a purge on another device has closed them.
  void forget();

  /// Approves what was merged and rejects what was closed, before the branch takes in `theirs`.
  Result<> take_decisions(const git::Id& theirs);
  /// Merges what was approved here. Gives whether the remote may have changed.
  bool merge_approved();
  /// Closes what is decided, and opens one for each new proposal. It comes after the push.
  void publish();
  /// Follows the replacement of the remote's history, with a forge or without: a proposal that still waits here gets
  /// its branch and description anew, and any other loses both.
  Result<> replace();

  const Result<>& outcome() const { return outcome_; }

 private:
  struct Proposal {
    std::string transaction;
    git::Id commit;
    Description text;
  };

  void attempt(const std::function<Result<>()>& step);
  Result<std::optional<vault::TransactionInfo>> entry_of(const std::string& transaction);
  Result<std::optional<Proposal>> fit_to_show(const std::string& transaction);
  Result<bool> landed_as_proposed(const Pull& pull);
  Result<> take_merge(const Pull& pull, const git::Id& theirs);
  Result<> note_as_applied(const Pull& pull);
  Result<> close_decided();
  Result<> open_new();

  Core& core_;
  Forge* forge_;
  Logbook& logbook_;
  Branch& branch_;
  Remote& remote_;
  /// Those that this device follows, and the open ones that it does not.
  std::map<int64_t, Pull> followed_, others_;
  std::set<int64_t> tried_;
  Result<> outcome_;
};

}  // namespace memoor::sync
