#pragma once

// What a purge is asked for, and what that comes to in the repositories and on the disk.

#include "memory/keep_out.hpp"
#include "purge/purge.hpp"
#include "purge/targets.hpp"

namespace memoor {

struct PurgePlan {
  /// With the files chosen, so that a second run does the same.
  PurgeOrder order;
  /// Whether there is nothing of the kind anywhere.
  bool is_empty = true;
  /// The vault, and then the private store if the purge reaches that.
  std::vector<PurgeSite> sites;
  git::History::Filter filter;
  /// What takes the place of a file on the disk; nothing if it stays. Unset if all do.
  std::function<Result<std::optional<git::File>>(const std::string& path, const std::string& bytes)> on_disk;
  /// The files on the disk that it changes, for each site.
  std::vector<std::vector<std::string>> changed_files;
  /// The private requests that go, from `state/`.
  std::vector<std::string> requests;
  /// The records and transactions that the audit log is to forget.
  std::set<std::string> forgotten;
  /// As far as it is known without rewriting the history.
  PurgeReport report;
};

/// The view must outlive the plan.
Result<PurgePlan> plan_record_purge(const Core& core, vault::View& view, const PurgeOrder& order);
Result<PurgePlan> plan_file_purge(const Core& core, vault::View& view, const PurgeOrder& order);

/// What the order's files are judged under.
Result<Terms> terms_of(const Core& core, const PurgeOrder& order);

}  // namespace memoor
