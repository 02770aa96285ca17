#pragma once

#include <atomic>
#include <stop_token>

#include "support/home.hpp"
#include "vault/commit_group.hpp"
#include "vault/effective_policy.hpp"
#include "vault/view_pool.hpp"

namespace memoor::vault {

/// Owns both repositories, the policy and the catalog, and keeps the catalog up to date with them.
///
/// The writer's cycle is: `refresh`, stage commits in the `group`, `publish`, and `settle` when there is a pause.
class Vault {
 public:
  struct Paths {
    Path vault;
    Home home;
  };
  /// Creates what is missing and finishes an interrupted write. The catalog is stale until the first `refresh`.
  static Result<std::unique_ptr<Vault>> open(const Paths& paths, Disk& disk = Disk::real(),
                                             const WallClock& clock = WallClock::system());

  // For any thread.

  /// There are only a few snapshots, so hold one briefly, and never two. `unavailable` while the vault is missing.
  Result<Snapshot> read();

  Instant now() const { return view_.now(); }
  const Path& folder() const { return paths_.vault; }
  const std::vector<std::string>& created_files() const { return created_; }
  std::shared_ptr<const Policy> policy() const { return views_.policy(); }
  /// What is wrong with the policy, or prevents all writes.
  std::vector<Problem> blocking_problems() const;

  /// Whether many changed files are being read.
  bool is_catching_up() const { return catching_up_; }
  /// Waits briefly until the listener has been told of every change that readers can already see.
  void await_listener();

  // For the writer's thread.

  /// The listener is told of each change to the catalog's records, once readers can see it.
  void listen(std::function<void(const Delta&)> listener) { listener_ = std::move(listener); }

  /// What to check: the events that the OS has reported, every file's signature, or every file's text and every commit.
  enum class Depth { events, signatures, contents };
  /// Updates the catalog with what other programs have done, and starts a new group of commits.
  Result<> refresh(Depth depth, const std::stop_token& stop = {},
                   FolderWatcher::Coverage coverage = FolderWatcher::Coverage::complete);
  /// Opens a repository again, between groups. `refresh` calls this for a repository whose folder has been away.
  Result<> reopen(RepoId repo);

  /// The writer's view, which includes what the group has staged.
  View& view() { return view_; }
  CommitGroup& group() { return group_; }
  Store& store(RepoId repo) { return stores_[repo]; }
  RecentWrites& recent_writes() { return recent_writes_; }
  /// The record with this id. Its file is indexed again first if it has changed.
  Result<std::optional<StoredRecord>> current(std::string_view id);

  /// Closes records that another device has made private.
  Result<> close(const std::set<std::string>& ids);
  /// For the owner: these records, and everything at and under these paths, get the privacy that their header and
  /// POLICY.md give them, whatever they had before.
  Result<> release(std::span<const std::string> paths, std::span<const StoredRecord> records);

  /// Saves the group. After a failure here or during staging, the next `refresh` discards the group.
  Result<> publish();
  /// `Store::settle` for both repositories.
  Result<> settle();
  bool is_settled() const { return std::ranges::all_of(stores_, &Store::is_settled); }
  /// For a purge, after `publish`: leaves no deleted row in the catalog's files. A `refresh` must follow.
  Result<> erase_deleted_from_catalog();

 private:
  Vault(const Paths& paths, PerRepo<Store> stores, sql::Database catalog, std::unique_ptr<PrivacyLedger> ledger,
        std::string device, const WallClock& clock);

  Result<> create_starter_files();
  Result<> follow_policy(Depth& depth);
  Result<> follow_files(RepoId repo, Depth depth, const std::stop_token& stop, FolderWatcher::Coverage coverage);
  /// Gives false if nothing was stale.
  Result<bool> reindex_stale();
  Result<> commit_catalog();
  /// Hands the present policy and the blocking problems to the writer's view and to other threads.
  void share_policy();

  Paths paths_;
  PerRepo<Store> stores_;
  PerRepo<FolderWatcher> watchers_;
  RecentWrites recent_writes_;
  std::unique_ptr<PrivacyLedger> ledger_;
  EffectivePolicy policy_;

  sql::Database catalog_;
  View view_;
  PrivacyTracker privacy_{catalog_, view_};
  HandEditTracker hand_edits_{catalog_, view_};
  RecordIndexer records_{catalog_, view_, privacy_, hand_edits_};
  HistoryIndexer history_{catalog_, view_.history(), records_, privacy_};
  CommitGroup group_;
  std::function<void(const Delta&)> listener_;
  std::vector<std::string> created_;
  /// Whether the catalog may have missed a change that the OS will not report again.
  bool needs_full_scan_ = true;

  ViewPool views_;
  std::atomic<bool> catching_up_ = false;
  mutable Mutex mutex_;
  std::vector<Problem> blocking_problems_ GUARDED_BY(mutex_);
  /// Guards no data. It is held from the catalog's commit until the listener has returned.
  TimedMutex listener_mutex_;
};

}  // namespace memoor::vault
