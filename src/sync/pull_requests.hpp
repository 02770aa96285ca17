#pragma once

#include "memory/review/decisions.hpp"
#include "sync/branch.hpp"
#include "sync/forge.hpp"
#include "sync/remote.hpp"
#include "sync/sync_state.hpp"

namespace memoor::sync {

/// Keeps proposals and their pull requests in step, for one sync. After the forge has failed once, it is not called
/// again, and the sync continues without it.
class PullRequests {
 public:
  /// `forge` may be null.
  PullRequests(VaultReader& reader, Writer& writer, const Decisions& decisions, const SyncSettings& settings,
               Forge* forge, SyncState& state, Branch& branch, Remote& remote)
      : reader_(reader),
        writer_(writer),
        decisions_(decisions),
        settings_(settings),
        forge_(forge),
        state_(state),
        branch_(branch),
        remote_(remote) {}

  /// Reads the pull requests' states. Call this before the fetch, so that the fetch includes their merges.
  void refresh(const std::stop_token& stop);
  /// Gitea has no pull requests in an empty repository, and takes a moment to notice the first push.
  void refresh_after_first_push(const std::stop_token& stop);
  /// Stops following the pull requests, since a purge on another device has closed them.
  void forget();

  /// Approves the merged proposals and rejects the closed ones, and then merges `theirs` into the branch.
  Result<> import_decisions(const git::Id& theirs);
  /// Merges the pull requests of the proposals that were approved here. Gives whether the remote may have changed.
  bool merge_approved();
  /// Closes the pull requests of decided proposals, and opens one for each new proposal. Call this after the push.
  void publish();
  /// Call this after the remote's history was replaced, even without a forge. A proposal that is still pending here
  /// gets a new branch and description, and any other proposal loses both.
  Result<> replace();

  /// The forge's failure, or else its last refusal of one request.
  const Result<>& outcome() const { return outcome_ ? refusal_ : outcome_; }
  /// Why approved pull requests were not mergeable, which is no fault.
  const std::vector<Message>& notes() const { return notes_; }

 private:
  struct Proposal {
    std::string transaction;
    git::Id commit;
    PullRequestText text;
  };

  void attempt(const std::function<Result<>()>& step);
  /// Keeps a refusal of one request for the report, so that the others go on. Gives any other error back.
  Result<> keep_refusal(const Error& error);
  Result<std::optional<vault::TransactionInfo>> find_transaction(const std::string& transaction);
  Result<std::optional<Proposal>> publishable(const std::string& transaction);
  Result<bool> is_applied_as_proposed(const PullRequest& pull);
  Result<> import_merge(const PullRequest& pull, const git::Id& theirs);
  Result<> mark_applied(const PullRequest& pull);
  Result<> close_decided();
  Result<> open_new();

  VaultReader& reader_;
  Writer& writer_;
  const Decisions& decisions_;
  const SyncSettings& settings_;
  Forge* forge_;
  SyncState& state_;
  Branch& branch_;
  Remote& remote_;
  /// By number: the pull requests that this device follows, and the other open ones.
  std::map<int64_t, PullRequest> followed_, unfollowed_;
  std::set<int64_t> merge_tried_;
  Result<> outcome_, refusal_;
  std::vector<Message> notes_;
};

}  // namespace memoor::sync
