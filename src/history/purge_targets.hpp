#pragma once

// Finding every trace of one record, in all files and commits.

#include <set>

#include "git/history.hpp"
#include "history/phrase_matcher.hpp"

namespace memoor {

struct PurgeTargets {
  /// The record, its other versions, and the deleted records that had the same text.
  std::set<std::string> ids;
  /// Every text that those records have had, with its id, oldest first.
  std::vector<std::pair<std::string, std::string>> versions;
  /// The files that held only those records, and the files named after them.
  std::set<std::string> own_paths, named_paths;
  /// The names besides their ids that a wiki link or a commit message could use for them.
  std::set<std::string> names;
  /// The transactions that touched nothing else.
  std::set<std::string> transactions;
  /// Other records that hold one of the texts now, and keep it.
  std::set<std::string> spared;
};

/// A shorter text could occur anywhere by chance, so it is removed only with its record.
inline constexpr size_t kShortestQuote = 12;

/// The texts that have at least `kShortestQuote` bytes.
PhraseMatcher quotable_texts(const PurgeTargets& targets);

enum class Quotes { spare, cut };

struct RepoHistory {
  Path folder;
  git::History history;
};

/// `ids` is empty if no file or commit has ever held the record.
Result<PurgeTargets> find_purge_targets(std::span<const RepoHistory> repos, const std::string& id, Quotes quotes);

/// Visits every regular file of a work tree that is small enough to be a page, including hidden and ignored files.
Result<> each_file_in(const Path& folder,
                      const std::function<Result<>(const std::string& path, const std::string& bytes)>& visit);

}  // namespace memoor
