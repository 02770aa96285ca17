#pragma once

// How commits are related, and what else merging needs of Git.

#include <functional>
#include <set>

#include "git/repository.hpp"

namespace memoor::git {

/// The subject of a merge that changes nothing, since the branch has the work of the forge's commit already.
inline constexpr std::string_view kMarkSubject = "Mark an approved pull request as merged";

struct Lineage {
  /// Each after its parents.
  std::vector<Id> commits;
  /// The parents at which a shallow clone ends.
  std::set<Id> absent;
  bool has_merges = false;
};

/// Whether what a mark merges counts as history.
enum class Marks { skipped, followed };

/// The commits that lead to `head`, back to those that are known.
Result<Lineage> lineage(const Repository& repository, const Id& head,
                        const std::function<Result<bool>(const Id&)>& is_known = {}, Marks marks = Marks::skipped);

/// Whether a commit is `head` or leads to it. One that the repository lacks does not.
Result<bool> leads_to(const Repository& repository, const Id& commit, const Id& head);

/// Empty if the two share no history.
Result<Id> merge_base(const Repository& repository, const Id& one, const Id& other);

/// How many commits lead to `head` and not to `since`.
Result<size_t> count_commits(const Repository& repository, const Id& head, const Id& since);

/// The path of a link or submodule that differs between two commits; empty if none does.
Result<std::string> changed_link(const Repository& repository, const Id& from, const Id& to);

/// The blobs in one folder of a commit, by name.
Result<std::map<std::string, Id>> files_in(const Repository& repository, const Id& commit, const std::string& folder);

/// Where both sides changed the same lines, gives nothing, or with `keep_both` one side's lines and then the other's.
std::optional<std::string> merge_lines(std::string_view base, std::string_view ours, std::string_view theirs,
                                       bool keep_both);

}  // namespace memoor::git
