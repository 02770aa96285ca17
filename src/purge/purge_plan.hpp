#pragma once

#include "history/purge_runner.hpp"
#include "history/purge_targets.hpp"
#include "vault/vault.hpp"

namespace memoor {

/// The changes that an order needs in the repositories and on the disk.
struct PurgePlan {
  /// With the files chosen, so that a second run does the same.
  PurgeOrder order;
  /// Whether there is nothing to purge.
  bool is_empty = true;
  /// The vault, and then the private store if the purge reaches that.
  std::vector<RepoHistory> repos;
  git::History::Filter filter;
  /// Gives the replacement of a file on the disk, or nothing if the file stays. Unset if all files stay.
  std::function<Result<std::optional<git::File>>(const std::string& path, const std::string& bytes)> on_disk;
  /// The files on the disk that change, for each repository.
  std::vector<std::vector<std::string>> changed_files;
  /// The private request files to delete, relative to `state/`.
  std::vector<std::string> requests;
  /// The records and transactions that the audit log is to forget.
  std::set<std::string> forgotten;
  /// Filled in as far as is possible without rewriting the history.
  PurgeReport report;
};

/// Changes nothing. The view must outlive the plan.
Result<PurgePlan> plan_purge(const Home& home, bool has_remote, vault::View& view, const PurgeOrder& order);

}  // namespace memoor
