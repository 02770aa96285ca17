#pragma once

// Questions about commits and their ancestors, and the merge of lines.

#include <functional>
#include <set>

#include "git/repository.hpp"

namespace memoor::git {

/// The subject of a marker merge. It changes no file, and only shows a forge that a pull request's work is on the
/// branch.
inline constexpr std::string_view kMarkerMergeSubject = "Mark an approved pull request as merged";

struct Ancestors {
  /// Each commit comes after its parents.
  std::vector<Id> commits;
  /// The parents at which a shallow clone ends.
  std::set<Id> absent;
  bool has_merges = false;
};

/// Whether the commits that a marker merge brings in count as history.
enum class MarkerMerges { skipped, followed };

/// `head` and its ancestors. The walk stops at the commits that `is_known` accepts.
Result<Ancestors> ancestors_of(const Repository& repository, const Id& head,
                               const std::function<Result<bool>(const Id&)>& is_known = {},
                               MarkerMerges markers = MarkerMerges::skipped);

/// Whether a commit is `head` or an ancestor of it. False for a commit that the repository lacks.
Result<bool> is_ancestor(const Repository& repository, const Id& commit, const Id& head);

/// Empty if the two share no history.
Result<Id> merge_base(const Repository& repository, const Id& one, const Id& other);

/// The number of commits that `git log since..head` lists.
Result<size_t> count_commits(const Repository& repository, const Id& head, const Id& since);

/// The commits that `git log since..head` lists, each after its parents. If the repository lacks `since`, all ancestors
/// are listed.
Result<std::vector<Id>> commits_between(const Repository& repository, const Id& since, const Id& head);

/// The versions of files that a commit has and none of its parents has. `before` is the first parent's version.
Result<std::vector<Change>> versions_added(const Repository& repository, const Commit& commit);

/// Whether Memoor made the commit, on any device, and nobody has amended it.
Result<bool> is_by_memoor(const Repository& repository, const Id& commit);

/// The path of a link or submodule that differs between two commits; empty if none does.
Result<std::string> changed_link(const Repository& repository, const Id& from, const Id& to);

/// The blobs in one folder of a commit, by name.
Result<std::map<std::string, Id>> files_in(const Repository& repository, const Id& commit, const std::string& folder);

/// A three-way merge. If both sides changed the same lines it gives nothing, or with `keep_both` our lines and then
/// theirs.
std::optional<std::string> merge_lines(std::string_view base, std::string_view ours, std::string_view theirs,
                                       bool keep_both);

}  // namespace memoor::git
