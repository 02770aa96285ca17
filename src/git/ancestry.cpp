#include "git/ancestry.hpp"

#include <ranges>
#include <unordered_set>
#include <utility>

#include "git/libgit2.hpp"

namespace memoor::git {
namespace {

Result<Owned<git_revwalk>> walk_between(const Repository& repository, const Id& since, const Id& head, unsigned order) {
  auto walk = TRY(make("read the history", git_revwalk_free, git_revwalk_new, repository.handle()));
  git_revwalk_sorting(walk.get(), order);
  const git_oid last = to_oid(head), hidden = to_oid(since);
  TRY(check(git_revwalk_push(walk.get(), &last), "read the history"));
  if (!since.empty() && repository.commit(since)) TRY(check(git_revwalk_hide(walk.get(), &hidden), "read the history"));
  return walk;
}

git_merge_file_input input_of(std::string_view text) {
  return {.version = GIT_MERGE_FILE_INPUT_VERSION, .ptr = text.data(), .size = text.size()};
}

}  // namespace

Result<Ancestors> ancestors_of(const Repository& repository, const Id& head,
                               const std::function<Result<bool>(const Id&)>& is_known, MarkerMerges markers) {
  Ancestors found;
  std::unordered_set<Id> visited;
  // Each commit is on the stack twice: first to be read, and again after its parents are done.
  for (std::vector<std::pair<Id, bool>> stack = {{head, false}}; !stack.empty();) {
    auto [id, is_ready] = std::move(stack.back());
    stack.pop_back();
    if (is_ready) {
      found.commits.push_back(std::move(id));
      continue;
    }
    if (id.empty() || !visited.insert(id).second || (is_known && TRY(is_known(id)))) continue;
    auto read = repository.commit(id);
    if (!read && id != head) {
      found.absent.insert(id);
      continue;
    }
    Commit commit = TRY(std::move(read));
    if (markers == MarkerMerges::skipped && commit.message.starts_with(kMarkerMergeSubject)) commit.merged.clear();
    found.has_merges = found.has_merges || !commit.merged.empty();
    stack.emplace_back(id, true);
    for (const Id& other : commit.merged | std::views::reverse) stack.emplace_back(other, false);
    stack.emplace_back(commit.parent, false);
  }
  return found;
}

Result<Id> merge_base(const Repository& repository, const Id& one, const Id& other) {
  if (one.empty() || other.empty()) return Id();
  const git_oid first = to_oid(one), second = to_oid(other);
  git_oid base;
  const int status = git_merge_base(&base, repository.handle(), &first, &second);
  if (status == GIT_ENOTFOUND) return Id();
  TRY(check(status, "compare two histories"));
  return to_id(&base);
}

Result<bool> is_ancestor(const Repository& repository, const Id& commit, const Id& head) {
  if (commit.empty() || head.empty() || !repository.commit(commit)) return false;
  if (commit == head) return true;
  const git_oid ancestor = to_oid(commit), descendant = to_oid(head);
  const int status = git_graph_descendant_of(repository.handle(), &descendant, &ancestor);
  TRY(check(status, "compare two histories"));
  return status == 1;
}

Result<size_t> count_commits(const Repository& repository, const Id& head, const Id& since) {
  const auto walk = TRY(walk_between(repository, since, head, GIT_SORT_NONE));
  git_oid oid;
  size_t count = 0;
  while (git_revwalk_next(&oid, walk.get()) == 0) ++count;
  return count;
}

Result<std::vector<Id>> commits_between(const Repository& repository, const Id& since, const Id& head) {
  std::vector<Id> commits;
  if (head.empty() || head == since) return commits;
  const auto walk = TRY(walk_between(repository, since, head, GIT_SORT_TOPOLOGICAL | GIT_SORT_REVERSE));
  git_oid oid;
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
  const auto found = TRY(read_commit(repository.handle(), commit));
  return std::string_view(git_commit_committer(found.get())->name) == "Memoor";
}

Result<std::string> changed_link(const Repository& repository, const Id& from, const Id& to) {
  const auto before = TRY(read_tree(repository.handle(), TRY(repository.tree_of(from))));
  const auto after = TRY(read_tree(repository.handle(), TRY(repository.tree_of(to))));
  const auto diff = TRY(make("compare two commits", git_diff_free, git_diff_tree_to_tree, repository.handle(),
                             before.get(), after.get(), nullptr));
  for (size_t at = 0; at < git_diff_num_deltas(diff.get()); ++at) {
    const git_diff_delta* delta = git_diff_get_delta(diff.get(), at);
    for (const git_diff_file* file : {&delta->old_file, &delta->new_file}) {
      if (file->mode == GIT_FILEMODE_LINK || file->mode == GIT_FILEMODE_COMMIT) return file->path;
    }
  }
  return "";
}

Result<std::map<std::string, Id>> files_in(const Repository& repository, const Id& commit, const std::string& folder) {
  std::map<std::string, Id> files;
  const auto entry = TRY(entry_at(repository.handle(), TRY(repository.tree_of(commit)), folder));
  if (!entry || git_tree_entry_type(entry.get()) != GIT_OBJECT_TREE) return files;
  const auto tree = TRY(read_tree(repository.handle(), to_id(git_tree_entry_id(entry.get()))));
  for (size_t at = 0; at < git_tree_entrycount(tree.get()); ++at) {
    const git_tree_entry* file = git_tree_entry_byindex(tree.get(), at);
    if (git_tree_entry_type(file) == GIT_OBJECT_BLOB) files[git_tree_entry_name(file)] = to_id(git_tree_entry_id(file));
  }
  return files;
}

std::optional<std::string> merge_lines(std::string_view base, std::string_view ours, std::string_view theirs,
                                       bool keep_both) {
  start_library();
  const auto ancestor = input_of(base), first = input_of(ours), second = input_of(theirs);
  git_merge_file_options options = GIT_MERGE_FILE_OPTIONS_INIT;
  if (keep_both) options.favor = GIT_MERGE_FILE_FAVOR_UNION;
  git_merge_file_result result{};
  const Owned<git_merge_file_result> owned(&result, git_merge_file_result_free);
  if (git_merge_file(&result, &ancestor, &first, &second, &options) < 0 || result.automergeable == 0) {
    return std::nullopt;
  }
  return std::string(result.ptr, result.len);
}

}  // namespace memoor::git
