#pragma once

// Finding all that stands for one record, in every file and commit.

#include <set>

#include "git/history.hpp"
#include "purge/phrases.hpp"

namespace memoor {

struct PurgeTargets {
  /// The record, its other versions, and what once held the same text and no longer exists.
  std::set<std::string> ids;
  /// Every text that one of them has had, with its id, oldest first.
  std::vector<std::pair<std::string, std::string>> versions;
  /// The files that they had to themselves, and those named after them.
  std::set<std::string> own_paths, named_paths;
  /// What a wiki link or a commit message could call them, besides their ids.
  std::set<std::string> names;
  /// The transactions that touched nothing else.
  std::set<std::string> transactions;
  /// Other records that hold one of the texts now, and keep it.
  std::set<std::string> spared;
};

/// A shorter text could stand anywhere by chance, so it is removed only with its record.
inline constexpr size_t kShortestQuote = 12;

/// Those of the texts that are long enough.
Phrases quotable_texts(const PurgeTargets& targets);

enum class Quotes { spare, cut };

struct PurgeSite {
  Path folder;
  git::History history;
};

/// `ids` is empty if no file or commit has ever held the record.
Result<PurgeTargets> find_purge_targets(std::span<const PurgeSite> sites, const std::string& id, Quotes quotes);

/// Every regular file of a work tree that could be a page, hidden and ignored ones too.
Result<> each_file_in(const Path& folder,
                      const std::function<Result<>(const std::string& path, const std::string& bytes)>& visit);

}  // namespace memoor
