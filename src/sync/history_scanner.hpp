#pragma once

#include <condition_variable>
#include <thread>

#include "sync/screening.hpp"
#include "sync/sync.hpp"

namespace memoor::sync {

/// Knows what the branch's commits hold that must stay out of Git, and reads each commit for that about once. Any
/// thread but the writer's may call it, while it holds no view.
class HistoryScanner {
 public:
  explicit HistoryScanner(Core& core) : core_(core) {}

  /// For the owner's status: in all of the history, and in what the remote lacks. They wait a moment for new commits to
  /// be read, and a long history is read on in the background.
  std::vector<Problem> problems();
  Result<FlaggedFiles> unsent();

  /// In what a push of `ours` would send. It finds nothing only after reading all of that under the present rules. For
  /// one sync at a time.
  Result<FlaggedFiles> outgoing(const git::Repository& git, const git::Id& theirs, const git::Id& ours,
                                const std::stop_token& stop);

 private:
  using Sightings = std::map<git::Id, std::vector<Sighting>>;

  /// How far the history has been read. `index/screened.json` keeps it, with the ids of the flagged commits.
  struct Progress {
    /// A digest of the rules that it was read under.
    std::string rules;
    git::Id tip;
    /// Memoor checks its own commits as it makes them, so they are read only after the rules or the history changed.
    bool reads_all = true;
  };

  void await_reading();
  Result<> read_on(const std::stop_token& stop);
  Result<> read_commits(const git::Repository& git, std::span<const git::Id> commits, const std::stop_token& stop);
  Result<> load(const git::Repository& git);
  void save();
  Result<FlaggedFiles> standing(const git::Repository& git, Sightings& sightings, const std::set<git::Id>* among);

  Core& core_;
  /// Every commit that has been read since sync halted.
  Sightings halting_;

  std::mutex mutex_;
  std::condition_variable has_read_;
  Progress progress_;
  Sightings flagged_;
  bool is_loaded_ = false, is_reading_ = false;
  /// Whether `flagged_` may have commits that do not lead to the tip.
  bool has_strangers_ = false;
  std::jthread reader_;
};

}  // namespace memoor::sync
