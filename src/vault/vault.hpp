#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "vault/cataloguer.hpp"
#include "vault/standing.hpp"
#include "vault/store.hpp"
#include "vault/watcher.hpp"
#include "vault/withdrawal.hpp"

namespace memoor::vault {

/// One transaction, ready to be committed.
struct Landing {
  Side side = Side::vault;
  Note note;
  std::vector<git::File> files;
  /// The records that it takes out of the vault, if it makes any private.
  Withdrawal withdrawal;
};

/// Both repositories, the policy, and the catalog that follows them.
class Vault {
 public:
  struct Places {
    Path vault, state, index;
  };
  /// Lays out what is missing and finishes an interrupted write. The catalog is stale until the first `refresh`.
  static Result<std::unique_ptr<Vault>> open(const Places& places);
  Vault(const Places& places, BySide<Store> stores, sql::Database catalog, std::unique_ptr<PrivacyLedger> ledger);

  // For any thread.

  /// A view of the catalog as it was at one moment. There are only a few, so hold one briefly, and never two.
  /// `unavailable` while the vault's folder is missing.
  using Lease = std::unique_ptr<View, std::function<void(View*)>>;
  Result<Lease> read();

  const Path& folder() const { return places_.vault; }
  const std::vector<std::string>& created_files() const { return created_; }
  std::shared_ptr<const Policy> policy() const;
  PrivacyLedger& ledger() { return *ledger_; }
  /// What is wrong with the policy or keeps writes out.
  std::vector<Problem> obstacles() const;

  /// Whether many changed files are being read.
  bool is_catching_up() const { return catching_up_; }
  /// Waits a moment for a change that the catalog has to reach the listener.
  void await_listener();

  // For the writer's thread.

  /// Told of each change to the catalog's records, once readers can see it.
  void listen(std::function<void(const Delta&)> listener) { listener_ = std::move(listener); }

  /// How much to look at: what the OS has reported, every file's size and time, or every file's text and every commit.
  enum class Depth { news, survey, reread };
  /// Catches the catalog up with what other programs have done, and starts a new group of writes.
  Result<> refresh(Depth depth, const std::stop_token& stop = {});

  /// Opens a repository anew, between groups. `refresh` does so for one that has been away, or fails while it still is.
  Result<> reopen(Side side);

  /// Sees what the group has staged.
  View& view() { return view_; }
  Store& store(Side side) { return stores_[side]; }
  Rewrites& rewrites() { return rewrites_; }
  /// The record with this id, read from its file again if that has changed.
  Result<std::optional<Stored>> current(std::string_view id);

  /// Fails if a landing's files could not be committed, because of what the user has left in them.
  Result<> check(const Landing& landing);
  /// Each first commits any edit by hand to the same files.
  Result<git::Id> commit(Landing landing);
  Result<git::Id> propose(const Landing& landing);
  Result<> reject(const TransactionEntry& pending, const Note& note);
  Result<> forget_rejected(const TransactionEntry& rejected);
  /// Stages a commit on the vault's branch that is no transaction.
  Result<> commit_files(std::span<const git::File> files, const std::string& author, std::string_view subject,
                        Side side = Side::vault);
  /// Closes records that another device has made private.
  Result<> close(const std::set<std::string>& ids);
  /// Stages the removal of records that a withdrawal has left in the vault.
  Result<> finish_withdrawals();
  /// On the owner's word, gives these records and all at and under these paths the level that is written for them.
  Result<> release(std::span<const std::string> paths, std::span<const Stored> records);
  /// Removes the audit files of the months that ended before this time.
  Result<> forget_audit(Instant before);

  /// Saves the group. After a failure here, or in the middle of staging, the next `refresh` discards it.
  Result<> publish();
  Result<> settle();
  bool is_settled() const;

 private:
  Result<> lay_out();
  Result<> follow_policy(Depth& depth);
  Result<> follow_files(Side side, Depth depth, const std::stop_token& stop);
  Result<> flush_catalog();
  void note_obstacles();

  Result<std::vector<git::File>> edits_by_hand(const Landing& landing);
  Result<> commit_edits_by_hand(const Landing& landing);
  Result<> add_audit_lines(Landing& landing);
  Result<git::Id> stage(Landing landing);
  Result<> withdraw(Withdrawal withdrawal, const std::string& client);
  /// Runs a step of staging, and spoils the group if it fails.
  Result<git::Id> staging(const std::function<Result<git::Id>()>& step);

  Places places_;
  BySide<Store> stores_;
  BySide<Watcher> watchers_;
  Rewrites rewrites_;
  std::unique_ptr<PrivacyLedger> ledger_;
  StandingPolicy standing_;
  View view_;
  Cataloguer cataloguer_{view_};
  std::function<void(const Delta&)> listener_;
  std::vector<std::string> created_;
  std::string device_;
  /// The audit file last written to: its month and its number.
  BySide<std::pair<std::string, int>> audit_files_;
  Result<> group_;
  /// Whether the catalog may have missed something that the OS will not report again.
  bool needs_survey_ = true;

  std::atomic<bool> catching_up_ = false;
  mutable std::mutex mutex_;
  std::shared_ptr<const Policy> policy_;
  std::vector<Problem> obstacles_;
  std::vector<std::unique_ptr<View>> idle_views_;
  size_t leased_ = 0;
  std::condition_variable returned_;
  std::timed_mutex handing_over_;
};

}  // namespace memoor::vault
