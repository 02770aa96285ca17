#pragma once

#include <condition_variable>
#include <thread>

#include "history/commit_scan.hpp"

namespace memoor {

/// A file that commits hold although it must stay out of Git.
struct FlaggedFile {
  /// For a commit's message, such as `commit:3f2a9c1b07`.
  std::string path;
  int line = 1;
  /// Otherwise it holds a secret.
  bool is_private = false;
};
struct FlaggedFiles {
  /// The first few, and how many others there are.
  std::vector<FlaggedFile> files;
  size_t more = 0;
};

/// Keeps track of the branch's commits that hold text that must stay out of Git, and scans each commit about once. Any
/// thread but the writer's may call it, while that thread holds no snapshot.
class HistoryScanner {
 public:
  HistoryScanner(VaultReader& reader, Home home) : reader_(reader), home_(std::move(home)) {}

  /// For the owner's status: the findings in the whole history, and in the commits that the remote lacks. Both wait a
  /// moment for new commits to be scanned. The scan of a long history continues in the background.
  std::vector<Problem> problems();
  Result<FlaggedFiles> unsent();

  /// The findings in the commits that a push of `ours` would send. The result is empty only if all those commits were
  /// scanned under the present rules. For one sync at a time.
  Result<FlaggedFiles> outgoing(const git::Repository& git, const git::Id& theirs, const git::Id& ours,
                                const std::stop_token& stop);

 private:
  using FindingsByCommit = std::map<git::Id, std::vector<Finding>>;

  /// How far the history has been scanned. It is saved with the ids of the flagged commits.
  struct Progress {
    /// A digest of the rules that the scan used.
    std::string rules;
    git::Id tip;
    /// Memoor checks its own commits as it makes them, so they are scanned only after the rules or the history changed.
    bool reads_all = true;
  };

  Result<ExclusionCheck> current_check();
  void await_scan();
  Result<> continue_scan(const std::stop_token& stop);
  Result<> load(const git::Repository& git);
  void save() REQUIRES(mutex_);
  Result<FlaggedFiles> recheck(const git::Repository& git, FindingsByCommit& findings, const std::set<git::Id>* among);

  VaultReader& reader_;
  const Home home_;
  /// Every commit that `outgoing` has scanned since sync halted.
  FindingsByCommit scanned_since_halt_;

  Mutex mutex_;
  std::condition_variable scan_ended_;
  Progress progress_ GUARDED_BY(mutex_);
  FindingsByCommit flagged_ GUARDED_BY(mutex_);
  bool is_loaded_ GUARDED_BY(mutex_) = false;
  bool is_scanning_ GUARDED_BY(mutex_) = false;
  /// Whether `flagged_` may have commits that the branch does not contain.
  bool may_have_orphans_ GUARDED_BY(mutex_) = false;
  std::jthread thread_;
};

}  // namespace memoor
