#include "git/commit_range.hpp"

#include "git/libgit2.hpp"

namespace memoor::git {

Result<std::vector<Id>> commits_between(const Repository& repository, const Id& since, const Id& head) {
  std::vector<Id> commits;
  if (head.empty() || head == since) return commits;
  const auto walk = TRY(make("read the history", git_revwalk_free, git_revwalk_new, repository.handle()));
  git_revwalk_sorting(walk.get(), GIT_SORT_TOPOLOGICAL | GIT_SORT_REVERSE);
  git_oid oid = to_oid(head);
  TRY(check(git_revwalk_push(walk.get(), &oid), "read the history"));
  oid = to_oid(since);
  if (!since.empty() && repository.commit(since)) TRY(check(git_revwalk_hide(walk.get(), &oid), "read the history"));
  for (int status = 0; (status = git_revwalk_next(&oid, walk.get())) != GIT_ITEROVER;) {
    TRY(check(status, "read the history"));
    commits.push_back(to_id(&oid));
  }
  return commits;
}

Result<std::vector<Change>> versions_added(const Repository& repository, const Commit& commit) {
  std::vector<Change> added;
  for (Change& change : TRY(repository.changes(commit.parent, commit.id))) {
    bool is_new = !change.after.empty();
    for (const Id& other : commit.merged)
      is_new = is_new && TRY(repository.blob_at(other, change.path)) != change.after;
    if (is_new) added.push_back(std::move(change));
  }
  return added;
}

Result<bool> is_by_memoor(const Repository& repository, const Id& commit) {
  const git_oid oid = to_oid(commit);
  const auto found = TRY(make("read a commit", git_commit_free, git_commit_lookup, repository.handle(), &oid));
  return std::string_view(git_commit_committer(found.get())->name) == "Memoor";
}

}  // namespace memoor::git
