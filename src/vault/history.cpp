#include "vault/history.hpp"

#include <git2/sys/commit.h>
#include <git2/sys/index.h>
#include <git2/sys/mempack.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "support/format.hpp"
#include "vault/git_program.hpp"
#include "vault/index_lock.hpp"
#include "vault/libgit2.hpp"
#include "vault/litter.hpp"

namespace memoor::git {
namespace {

/// New objects wait in memory, and are packed after this many commits.
constexpr size_t kCommitsToAPack = 1'000;

Result<Owned<git_repository>> open_handle(const Path& folder) {
  return make("open the repository", git_repository_free, git_repository_open, folder.c_str());
}

Result<Owned<git_commit>> look_up(git_repository* handle, const Id& id) {
  const git_oid oid = to_oid(id);
  return make("read a commit", git_commit_free, git_commit_lookup, handle, &oid);
}

Result<> check_rewritable(const Repository& repository, git_repository* handle) {
  const auto refuse = [](std::string_view cause, std::string hint) {
    return fail(Code::unavailable, fmt("The history cannot be rewritten now: {}.", cause), std::move(hint));
  };
  std::error_code ignored;
  if (repository.is_busy() || TRY(repository.head()).branch.empty()) {
    return refuse("a merge or rebase is under way, or no branch is checked out", "Finish it with Git, and try again.");
  }
  if (!TRY(repository.references("refs/stash")).empty()) {
    return refuse("the vault has stashed changes, which would be lost", "Run `git stash pop` until none is left.");
  }
  if (std::filesystem::directory_iterator(repository.common_folder() / "worktrees", ignored) !=
      std::filesystem::directory_iterator()) {
    return refuse("the repository has linked work trees", "Remove them with `git worktree remove`.");
  }
  if (git_repository_is_shallow(handle) == 1) return refuse("it is a shallow clone", "Run `git fetch --unshallow`.");
  return {};
}

/// Makes the commits and tags that take the place of changed ones.
class Rewriter {
 public:
  Rewriter(git_repository* handle, const History::Filter& filter, bool stores)
      : handle_(handle), filter_(filter), stores_(stores) {}

  Result<> start() {
    const auto objects = TRY(make("open its objects", git_odb_free, git_repository_odb, handle_));
    TRY(check(git_mempack_new(&staging_), "open its objects"));
    return check(git_odb_add_backend(objects.get(), staging_, 1'000), "open its objects");
  }

  Result<> replace_file(const std::string& path, const Id& blob, const File& after) {
    git_oid oid{};
    if (after.bytes && stores_) {
      TRY(check(git_blob_create_from_buffer(&oid, handle_, after.bytes->data(), after.bytes->size()), "store a file"));
    }
    files_[path][blob] = {after.path, after.bytes ? to_id(&oid) : Id()};
    return {};
  }

  Result<> rewrite_commit(const Id& id) {
    const auto commit = TRY(look_up(handle_, id));
    const auto tree = TRY(read_tree(handle_, to_id(git_commit_tree_id(commit.get()))));
    const auto updates = updates_for(tree.get());
    const std::string message = filter_.message(git_commit_message(commit.get()));
    std::vector<git_oid> parents;
    bool inherits = false;
    for (unsigned at = 0; at < git_commit_parentcount(commit.get()); ++at) {
      const Id parent = to_id(git_commit_parent_id(commit.get(), at));
      inherits = inherits || successors_.contains(parent);
      parents.push_back(to_oid(successor(parent)));
    }
    if (!inherits && updates.empty() && message == git_commit_message(commit.get())) return {};
    if (!inherits) result_.oldest.push_back(id);

    git_oid oid{}, new_tree = *git_tree_id(tree.get());
    if (stores_) {
      if (!updates.empty()) {
        TRY(check(git_tree_create_updated(&new_tree, handle_, tree.get(), updates.size(), updates.data()),
                  "build a tree"));
      }
      std::vector<const git_oid*> pointers(parents.size());
      std::ranges::transform(parents, pointers.begin(), [](const git_oid& parent) { return &parent; });
      TRY(check(
          git_commit_create_from_ids(&oid, handle_, nullptr, git_commit_author(commit.get()),
                                     git_commit_committer(commit.get()), git_commit_message_encoding(commit.get()),
                                     message.c_str(), &new_tree, pointers.size(), pointers.data()),
          "store a commit"));
    }
    successors_[id] = to_id(&oid);
    return ++result_.commits % kCommitsToAPack == 0 ? pack() : Result<>();
  }

  Result<> rewrite_reference(const std::string& name, const Id& target) {
    const Id after = filter_.drops(name) ? Id() : TRY(retarget(target));
    if (after != target) result_.references[name] = {target, after};
    return {};
  }

  void rewrite_index_entry(const std::string& path, const Id& blob) {
    const Replacement* after = replacement(path, blob);
    if (after == nullptr) return;
    result_.index[path] = {};
    if (!after->blob.empty()) result_.index[after->path] = {after->blob};
  }

  Result<History::Rewrite> finish() {
    return pack().transform([&] { return std::move(result_); });
  }

 private:
  struct Replacement {
    std::string path;
    Id blob;
  };

  const Replacement* replacement(const std::string& path, const Id& blob) const {
    const auto versions = files_.find(path);
    return versions != files_.end() && versions->second.contains(blob) ? &versions->second.at(blob) : nullptr;
  }

  Id successor(const Id& id) const { return successors_.contains(id) ? successors_.at(id) : id; }

  std::vector<git_tree_update> updates_for(const git_tree* tree) const {
    std::vector<git_tree_update> updates;
    for (const auto& [path, versions] : files_) {
      git_tree_entry* found = nullptr;
      if (git_tree_entry_bypath(&found, tree, path.c_str()) != 0) continue;
      const Owned<git_tree_entry> entry(found, git_tree_entry_free);
      const Replacement* after = replacement(path, to_id(git_tree_entry_id(found)));
      if (after == nullptr) continue;
      if (after->blob.empty() || after->path != path) {
        updates.push_back({.action = GIT_TREE_UPDATE_REMOVE, .path = path.c_str()});
      }
      if (after->blob.empty()) continue;
      updates.push_back(
          {GIT_TREE_UPDATE_UPSERT, to_oid(after->blob), git_tree_entry_filemode(found), after->path.c_str()});
    }
    return updates;
  }

  /// The successor of a commit, or of a tag object with its message.
  Result<Id> retarget(const Id& id) {
    git_oid oid = to_oid(id);
    const auto tag = make("read a tag", git_tag_free, git_tag_lookup, handle_, &oid);
    if (!tag) return successor(id);
    const Id before = to_id(git_tag_target_id(tag->get())), after = TRY(retarget(before));
    const char* written = git_tag_message(tag->get());
    const std::string old_message = written != nullptr ? written : "", message = filter_.message(old_message);
    if (after == before && message == old_message) return id;
    oid = to_oid(after);
    if (!stores_) return to_id(&oid);
    const auto target = TRY(make("read an object", git_object_free, git_object_lookup, handle_, &oid, GIT_OBJECT_ANY));
    TRY(check(git_tag_annotation_create(&oid, handle_, git_tag_name(tag->get()), target.get(),
                                        git_tag_tagger(tag->get()), message.c_str()),
              "store a tag"));
    return to_id(&oid);
  }

  Result<> pack() {
    const auto builder = TRY(make("build a pack", git_packbuilder_free, git_packbuilder_new, handle_));
    TRY(check(git_mempack_write_thin_pack(staging_, builder.get()), "build a pack"));
    if (git_packbuilder_object_count(builder.get()) == 0) return {};
    TRY(check(git_packbuilder_write(builder.get(), nullptr, 0, nullptr, nullptr), "store a pack"));
    return check(git_mempack_reset(staging_), "store a pack");
  }

  git_repository* handle_;
  const History::Filter& filter_;
  bool stores_;
  /// Owned by the repository.
  git_odb_backend* staging_ = nullptr;
  std::map<std::string, std::map<Id, Replacement>> files_;
  std::unordered_map<Id, Id> successors_;
  History::Rewrite result_;
};

}  // namespace

Result<History> History::read(const Path& folder) {
  History history;
  history.folder_ = folder;
  history.repository_ = TRY(Repository::open(folder));
  const Repository& repository = history.repository_;
  const auto handle = TRY(open_handle(folder));
  TRY(check_rewritable(repository, handle.get()));
  history.references_ = TRY(repository.references(""));

  const auto walk = TRY(make("read the history", git_revwalk_free, git_revwalk_new, handle.get()));
  git_revwalk_sorting(walk.get(), GIT_SORT_TOPOLOGICAL | GIT_SORT_TIME | GIT_SORT_REVERSE);
  TRY(check(git_revwalk_push_glob(walk.get(), "refs/*"), "read the history"));
  std::unordered_set<std::string> seen;
  const auto note = [&](const std::string& path, const Id& blob) {
    if (!blob.empty() && seen.insert(blob + path).second) history.files_.emplace_back(path, blob);
  };
  git_oid next;
  for (int status = 0; (status = git_revwalk_next(&next, walk.get())) != GIT_ITEROVER;) {
    TRY(check(status, "read the history"));
    const Commit commit = TRY(repository.commit(history.commits_.emplace_back(to_id(&next))));
    for (const Change& change : TRY(repository.changes(commit.parent, commit.id))) note(change.path, change.after);
  }
  const auto index = TRY(make("read its index", git_index_free, git_repository_index, handle.get()));
  for (size_t at = 0; at < git_index_entrycount(index.get()); ++at) {
    const git_index_entry* entry = git_index_get_byindex(index.get(), at);
    if (entry->mode != GIT_FILEMODE_BLOB && entry->mode != GIT_FILEMODE_BLOB_EXECUTABLE) continue;
    note(entry->path, history.index_[entry->path] = to_id(&entry->id));
  }
  return history;
}

Result<> History::each_file(const std::function<bool(const std::string&)>& wanted,
                            const std::function<void(const std::string&, const std::string&)>& visit) const {
  for (const auto& [path, blob] : files_) {
    if (wanted(path)) visit(path, TRY(repository_.blob(blob)));
  }
  return {};
}

Result<> History::each_message(const std::function<void(const std::string&)>& visit) const {
  for (const Id& id : commits_) visit(TRY(repository_.commit(id)).message);
  return {};
}

Result<History::Rewrite> History::rewrite(const Filter& filter, bool stores) const {
  const auto handle = TRY(open_handle(folder_));
  Rewriter rewriter(handle.get(), filter, stores);
  TRY(rewriter.start());
  for (const auto& [path, blob] : files_) {
    if (const auto after = filter.file(path, TRY(repository_.blob(blob))))
      TRY(rewriter.replace_file(path, blob, *after));
  }
  for (const Id& id : commits_) TRY(rewriter.rewrite_commit(id));
  for (const auto& [name, target] : references_) TRY(rewriter.rewrite_reference(name, target));
  for (const auto& [path, blob] : index_) rewriter.rewrite_index_entry(path, blob);
  return rewriter.finish();
}

Result<> exclusively(const Repository& repository, const std::function<Result<>()>& change) {
  vault::IndexLock lock(repository.own_folder());
  TRY(lock.take(TRY(repository.head()).commit));
  Result<> changed = change();
  if (!changed && changed.error().code == Code::storage_failed) return changed;
  TRY(lock.release());
  TRY(lock.remove_marker());
  return changed;
}

Result<> erase_unreachable(const Repository& repository, const Path& folder) {
  TRY(check_rewritable(repository, TRY(open_handle(folder)).get()));
  return exclusively(repository, [&]() -> Result<> {
    // Git's index remembers the sides of conflicts that were resolved, and keeps their objects alive.
    const Path own = repository.own_folder();
    TRY(edit_index(own / "index",
                   [](git_index* index) { return check(git_index_reuc_clear(index), "update its index"); }));
    for (const char* name : {"ORIG_HEAD", "FETCH_HEAD", "AUTO_MERGE", "REBASE_HEAD", "COMMIT_EDITMSG", "TAG_EDITMSG",
                             "SQUASH_MSG", "rr-cache", "lost-found"}) {
      std::error_code error;
      if (remove_all(own / name, error); error) return file_error("remove", own / name, error);
    }
    TRY(run_cleaning(folder, own, {.arguments = {"reflog", "expire", "--expire=all", "--all"}}));
    TRY(run_cleaning(folder, own,
                     {.arguments = {"-c", "gc.bigPackThreshold=0", "gc", "--quiet", "--force", "--prune=now"},
                      .limit = std::chrono::hours(1)}));
    // Git reports success even if it could not remove a lock of its own.
    vault::remove_other_locks(repository.common_folder());
    return sync_path(own / "index");
  });
}

}  // namespace memoor::git
