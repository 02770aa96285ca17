#include "git/history.hpp"

#include <git2/sys/index.h>
#include <git2/sys/mempack.h>

#include <algorithm>
#include <thread>
#include <unordered_map>
#include <unordered_set>

#include "git/filters.hpp"
#include "git/libgit2.hpp"
#include "git/program.hpp"
#include "git/work_tree.hpp"
#include "support/text.hpp"

namespace memoor::git {
namespace {

/// New objects wait in memory, and are packed after this many commits.
constexpr size_t kCommitsPerPack = 1'000;

/// In a preview nothing is stored, and this stands for the id of any object that would be new.
constexpr const char* kPreviewId = GIT_OID_SHA1_HEXZERO;

std::unexpected<Error> cannot_rewrite(const Message& cause, Message hint) {
  return fail(Code::unavailable, msg("git.cannot_rewrite", "The history cannot be rewritten now: {}.", cause),
              std::move(hint));
}

bool resolves_to_commit(const Repository& repository, const Id& id) {
  const auto object = read_object(repository.handle(), id);
  return object && make("read an object", git_object_free, git_object_peel, object->get(), GIT_OBJECT_COMMIT);
}

/// A `.keep` file counts as a lock: it marks a pack that a fetch is still receiving, which no clean-up touches.
std::optional<Path> first_lock(const Path& git_folder) {
  std::error_code error;
  for (const char* name : {"index.lock", "HEAD.lock", "packed-refs.lock"}) {
    if (exists(git_folder / name, error)) return git_folder / name;
  }
  for (const auto& [folder, ending] : {std::pair("refs", ".lock"), {"objects/pack", ".keep"}}) {
    for (const Path& file : list_recursively(git_folder / folder)) {
      if (file.extension() == ending) return file;
    }
  }
  return std::nullopt;
}

/// Refuses a repository in which a rewrite would lose the user's work or miss a part.
Result<> check_rewritable(const Repository& repository) {
  if (repository.is_busy() || TRY(repository.head()).branch.empty()) {
    return cannot_rewrite(msg("git.busy", "a merge or rebase is under way, or no branch is checked out"),
                          msg("git.finish_first", "Finish it with Git, and try again."));
  }
  if (!TRY(repository.references("refs/stash")).empty()) {
    return cannot_rewrite(msg("git.has_stash", "the vault has stashed changes, which would be lost"),
                          msg("git.pop_stash", "Run `git stash pop` until none is left."));
  }
  if (!list_folder(repository.common_folder() / "worktrees").empty()) {
    return cannot_rewrite(msg("git.has_work_trees", "the repository has linked work trees"),
                          msg("git.remove_work_trees", "Remove them with `git worktree remove`."));
  }
  if (git_repository_is_shallow(repository.handle()) == 1) {
    return cannot_rewrite(msg("git.shallow", "it is a shallow clone"),
                          msg("git.unshallow", "Run `git fetch --unshallow`."));
  }
  for (const auto& [name, target] : TRY(repository.references(""))) {
    if (resolves_to_commit(repository, target)) continue;
    return cannot_rewrite(msg("git.dangling_reference", "the reference {} leads to no commit", quote(name)),
                          msg("git.remove_reference", "Remove it from {}, as with `git update-ref -d`.",
                              repository.common_folder().string()));
  }
  return {};
}

/// Refuses a repository with a broken reference or a missing object, at which Git's clean-up would stop. It reads every
/// tree.
Result<> check_connected(const Path& folder) {
  const ProgramResult said =
      TRY(try_program(folder, {.arguments = {"rev-list", "--quiet", "--objects", "--all", "--indexed-objects"},
                               .variables = {{"GIT_REF_PARANOIA", "1"}},
                               .limit = std::chrono::hours(1)}));
  if (said.status == 0) return {};
  return cannot_rewrite(
      msg("git.says", "Git says \"{}\"", truncate(split(trim(said.errors), '\n').back(), 300)),
      msg("git.move_stray_file",
          "If that names a stray file in {}, such as a sync tool's copy, move it away. Otherwise run `git fsck` there.",
          (folder / ".git").string()));
}

/// Makes the trees, commits and tags that replace the changed ones.
class Rewriter {
 public:
  Rewriter(git_repository* handle, const History::Filter& filter, bool stores)
      : handle_(handle), filter_(filter), stores_(stores) {}

  Result<> start() {
    const auto objects = TRY(objects_of(handle_));
    TRY(check(git_mempack_new(&staging_), "open its objects"));
    return check(git_odb_add_backend(objects.get(), staging_, 1'000), "open its objects");
  }

  Result<> replace_file(const std::string& path, const Id& blob, const File& after) {
    git_oid oid{};
    if (after.bytes && stores_) {
      TRY(check(git_blob_create_from_buffer(&oid, handle_, after.bytes->data(), after.bytes->size()), "store a file"));
    }
    replace_blob(path, blob, after.path, after.bytes ? to_id(&oid) : Id());
    return {};
  }

  void replace_blob(const std::string& path, const Id& blob, const std::string& new_path, const Id& new_blob) {
    Folder* folder = &top_;
    const auto names = split(path, '/');
    for (const std::string_view name : std::span(names).first(names.size() - 1)) {
      folder = &folder->folders[std::string(name)];
    }
    folder->files[std::string(names.back())] = &files_[path];
    files_[path][blob] = {new_path, new_blob};
  }

  Result<> rewrite_commit(const Id& id) {
    const auto commit = TRY(read_commit(handle_, id));
    const Id old_tree = to_id(git_commit_tree_id(commit.get())), tree = TRY(rewrite_tree(top_, old_tree));
    const std::string message = filter_.message(id, git_commit_message(commit.get()));
    const std::vector<Id> old_parents = parents_of(commit.get());
    std::vector<Id> parents = old_parents;
    for (Id& parent : parents) parent = successor(parent);
    const bool has_new_parent = parents != old_parents;
    if (!has_new_parent && tree == old_tree && message == git_commit_message(commit.get())) return {};
    if (!has_new_parent) result_.oldest.push_back(id);
    successors_[id] = stores_ ? TRY(copy_commit(handle_, commit.get(), tree, parents, message.c_str())) : kPreviewId;
    return ++result_.commits % kCommitsPerPack == 0 ? pack() : Result<>();
  }

  Result<> rewrite_reference(const std::string& name, const Id& target) {
    const Id after = filter_.drops(name) ? Id() : TRY(retarget(target));
    if (after != target) result_.references[name] = {target, after};
    return {};
  }

  void rewrite_index_entry(const std::string& path, const Id& blob) {
    if (!files_.contains(path) || !files_[path].contains(blob)) return;
    const Replacement& after = files_[path][blob];
    result_.index[path] = {};
    if (!after.blob.empty()) result_.index[after.path] = {after.blob};
  }

  Result<History::Rewrite> finish() {
    return pack().transform([&] { return std::move(result_); });
  }

 private:
  struct Replacement {
    std::string path;
    Id blob;
  };
  /// A folder with replaced files in or under it.
  struct Folder {
    std::map<std::string, const std::map<Id, Replacement>*, std::less<>> files;
    std::map<std::string, Folder, std::less<>> folders;
    /// The new id of each of the folder's trees. Most commits leave most folders alone, so each tree is read only once.
    std::unordered_map<Id, Id> rewritten;
  };

  Id successor(const Id& id) const { return successors_.contains(id) ? successors_.at(id) : id; }

  /// Gives an empty id for a folder with nothing left in it.
  Result<Id> rewrite_tree(Folder& folder, const Id& id) {
    if (const auto known = folder.rewritten.find(id); known != folder.rewritten.end()) return known->second;
    const auto tree = TRY(read_tree(handle_, id));
    std::vector<TreeEdit> edits;
    for (size_t at = 0; at < git_tree_entrycount(tree.get()); ++at) {
      const git_tree_entry* entry = git_tree_entry_byindex(tree.get(), at);
      const std::string_view name = git_tree_entry_name(entry);
      if (git_tree_entry_type(entry) == GIT_OBJECT_TREE) {
        const auto inner = folder.folders.find(name);
        if (inner == folder.folders.end()) continue;
        const Id before = to_id(git_tree_entry_id(entry)), after = TRY(rewrite_tree(inner->second, before));
        if (after != before) edits.push_back({entry, std::string(name), after});
      } else if (const auto file = folder.files.find(name); file != folder.files.end()) {
        const auto after = file->second->find(to_id(git_tree_entry_id(entry)));
        if (after == file->second->end()) continue;
        edits.push_back({entry, Path(after->second.path).filename(), after->second.blob});
      }
    }
    if (edits.empty()) return folder.rewritten[id] = id;
    return folder.rewritten[id] = stores_ ? TRY(copy_tree(handle_, tree.get(), edits)) : kPreviewId;
  }

  /// The new id of a commit or of an annotated tag.
  Result<Id> retarget(const Id& id) {
    const git_oid oid = to_oid(id);
    const auto tag = make("read a tag", git_tag_free, git_tag_lookup, handle_, &oid);
    if (!tag) return successor(id);
    const Id before = to_id(git_tag_target_id(tag->get())), after = TRY(retarget(before));
    const std::string old_message = message_of(tag->get()), message = filter_.message(id, old_message);
    if (after == before && message == old_message) return id;
    return stores_ ? copy_tag(handle_, tag->get(), after, message) : after;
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
  Folder top_;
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
  TRY(check_connected(folder));
  TRY(check_rewritable(repository));
  history.references_ = TRY(repository.references(""));

  const auto walk = TRY(make("read the history", git_revwalk_free, git_revwalk_new, handle.get()));
  git_revwalk_sorting(walk.get(), GIT_SORT_TOPOLOGICAL | GIT_SORT_TIME | GIT_SORT_REVERSE);
  for (const auto& [name, target] : history.references_) {
    const git_oid oid = to_oid(target);
    TRY(check(git_revwalk_push(walk.get(), &oid), "read the history"));
  }
  std::unordered_set<std::string> seen;
  const auto add_version = [&](const Change& change, std::span<const Id> other_parents) -> Result<> {
    if (change.after.empty() || !seen.insert(change.after + change.path).second) return {};
    std::vector<Id> before = {change.before};
    for (const Id& parent : other_parents) before.push_back(TRY(repository.blob_at(parent, change.path)));
    history.files_.emplace_back(change.path, change.after, std::move(before));
    return {};
  };
  git_oid next;
  for (int status = 0; (status = git_revwalk_next(&next, walk.get())) != GIT_ITEROVER;) {
    TRY(check(status, "read the history"));
    const Commit commit = TRY(repository.commit(history.commits_.emplace_back(to_id(&next))));
    for (const Change& change : TRY(repository.changes(commit.parent, commit.id)))
      TRY(add_version(change, commit.merged));
  }
  const auto index = TRY(make("read its index", git_index_free, git_repository_index, handle.get()));
  const Id head = TRY(repository.head()).commit;
  for (size_t at = 0; at < git_index_entrycount(index.get()); ++at) {
    const git_index_entry* entry = git_index_get_byindex(index.get(), at);
    if (entry->mode != GIT_FILEMODE_BLOB && entry->mode != GIT_FILEMODE_BLOB_EXECUTABLE) continue;
    const Id& blob = history.index_[entry->path] = to_id(&entry->id);
    TRY(add_version({entry->path, {}, blob}, {&head, 1}));
  }
  return history;
}

Result<> History::each_file(const std::function<bool(const std::string&)>& wanted,
                            const std::function<void(const std::string&, const std::string&)>& visit) const {
  for (const Version& file : files_) {
    if (wanted(file.path)) visit(file.path, TRY(repository_.blob(file.blob)));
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
  // For each version of a file, the number of the newest version that is kept, among itself and its predecessors. 0 if
  // none is kept.
  std::unordered_map<std::string, size_t> newest_kept;
  for (size_t number = 0; const auto& [path, blob, before] : files_) {
    size_t kept = ++number;
    if (filter.dropped_versions.contains({path, blob})) {
      kept = 0;
      for (const Id& earlier : before) kept = std::max(kept, newest_kept[earlier + path]);
      rewriter.replace_blob(path, blob, path, kept == 0 ? Id() : files_[kept - 1].blob);
    } else if (filter.file) {
      const auto after = filter.file(path, TRY(repository_.blob(blob)));
      if (after) TRY(rewriter.replace_file(path, blob, *after));
    }
    if (!filter.dropped_versions.empty()) newest_kept[blob + path] = kept;
  }
  for (const Id& id : commits_) TRY(rewriter.rewrite_commit(id));
  for (const auto& [name, target] : references_) TRY(rewriter.rewrite_reference(name, target));
  for (const auto& [path, blob] : index_) rewriter.rewrite_index_entry(path, blob);
  return rewriter.finish();
}

Result<> with_index_lock(const Repository& repository, const std::function<Result<>()>& change) {
  IndexLock lock(repository.own_folder());
  TRY(lock.take(TRY(repository.head()).commit));
  Result<> changed = change();
  if (!changed && changed.error().code == Code::storage_failed) return changed;
  TRY(lock.release());
  TRY(lock.remove_marker());
  return changed;
}

Result<> move_references(Repository& repository, const History::Rewrite& rewrite) {
  if (rewrite.references.empty()) return {};
  const std::string branch = TRY(repository.head()).branch;
  std::map<std::string, Id> targets;
  for (const auto& [name, move] : rewrite.references) targets[name] = move.second;
  TRY(record_moves(repository.common_folder(), targets));
  Result<> moved;
  for (const bool is_last : {false, true}) {
    for (const auto& [name, move] : rewrite.references) {
      if (moved && (name == branch) == is_last) moved = repository.move_reference(name, move.first, move.second);
    }
  }
  // After a failure of the disk, as after a crash, the store's recovery needs the list of moves.
  if (moved || moved.error().code != Code::storage_failed) end_moves(repository.common_folder(), moved.has_value());
  return moved;
}

Result<> await_locks(const Repository& repository) {
  // Only Memoor's sync moves these references, so a lock there was left by a sync that was killed.
  remove_files_if(repository.common_folder() / "refs/remotes/memoor", is_lock_name);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  while (const auto lock = first_lock(repository.common_folder())) {
    if (std::chrono::steady_clock::now() > deadline) {
      return cannot_rewrite(
          msg("git.lock_held", "another program holds {}", lock->string()),
          msg("git.let_it_finish",
              "Let it finish. If no Git program is running there, one has crashed: delete that file."));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return {};
}

Result<> erase_unreachable(const Repository& repository, const Path& folder) {
  TRY(check_rewritable(repository));
  // A running fetch has brought objects that no reference names yet, and they must not be pruned.
  TRY(await_locks(repository));
  return with_index_lock(repository, [&]() -> Result<> {
    // Git's index remembers the sides of conflicts that were resolved, and keeps their objects alive.
    const Path own = repository.own_folder();
    TRY(edit_index(own / "index",
                   [](git_index* index) { return check(git_index_reuc_clear(index), "update its index"); }));
    for (const char* name :
         {"ORIG_HEAD", "FETCH_HEAD", "AUTO_MERGE", "REBASE_HEAD", "COMMIT_EDITMSG", "TAG_EDITMSG", "SQUASH_MSG",
          "rr-cache", "lost-found", "logs", "objects/info/commit-graph", "objects/info/commit-graphs"}) {
      std::error_code error;
      if (remove_all(own / name, error); error) return file_error("remove", own / name, error);
    }
    TRY(sync_path(own / "index"));
    TRY(sync_path(own));
    TRY(erase_unreachable_lfs_objects(repository));
    // These are the two steps of `git gc` that drop objects. Its other steps would lock references.
    constexpr auto kLimit = std::chrono::hours(1);
    TRY(run_gc(folder, own, {.arguments = {"repack", "-a", "-d", "-l", "-q"}, .limit = kLimit}));
    return run_gc(folder, own, {.arguments = {"prune", "--expire=now"}, .limit = kLimit});
  });
}

}  // namespace memoor::git
