#include "git/history.hpp"

#include <git2/sys/commit.h>
#include <git2/sys/index.h>
#include <git2/sys/mempack.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "git/index_lock.hpp"
#include "git/libgit2.hpp"
#include "git/litter.hpp"
#include "git/program.hpp"
#include "git/rewritable.hpp"
#include "support/text.hpp"

namespace memoor::git {
namespace {

/// New objects wait in memory, and are packed after this many commits.
constexpr size_t kCommitsToAPack = 1'000;

Result<Owned<git_commit>> look_up(git_repository* handle, const Id& id) {
  const git_oid oid = to_oid(id);
  return make("read a commit", git_commit_free, git_commit_lookup, handle, &oid);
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
    const auto commit = TRY(look_up(handle_, id));
    const Id old_tree = to_id(git_commit_tree_id(commit.get())), tree = TRY(rewrite_tree(top_, old_tree));
    const std::string message = filter_.message(id, git_commit_message(commit.get()));
    std::vector<git_oid> parents;
    bool inherits = false;
    for (unsigned at = 0; at < git_commit_parentcount(commit.get()); ++at) {
      const Id parent = to_id(git_commit_parent_id(commit.get(), at));
      inherits = inherits || successors_.contains(parent);
      parents.push_back(to_oid(successor(parent)));
    }
    if (!inherits && tree == old_tree && message == git_commit_message(commit.get())) return {};
    if (!inherits) result_.oldest.push_back(id);

    git_oid oid{};
    if (stores_) {
      const git_oid new_tree = to_oid(tree);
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
  /// One with replaced files in or under it.
  struct Folder {
    std::map<std::string, const std::map<Id, Replacement>*, std::less<>> files;
    std::map<std::string, Folder, std::less<>> folders;
    /// What its trees have become. Most commits leave most folders alone, so each tree is read only once.
    std::unordered_map<Id, Id> rewritten;
  };

  const Replacement* replacement(const std::string& path, const Id& blob) const {
    const auto versions = files_.find(path);
    return versions != files_.end() && versions->second.contains(blob) ? &versions->second.at(blob) : nullptr;
  }

  Id successor(const Id& id) const { return successors_.contains(id) ? successors_.at(id) : id; }

  /// Empty for a folder with nothing left in it. In a preview, a tree that changes is given as zeros.
  Result<Id> rewrite_tree(Folder& folder, const Id& id) {
    if (const auto known = folder.rewritten.find(id); known != folder.rewritten.end()) return known->second;
    const auto tree = TRY(read_tree(handle_, id));
    std::vector<std::pair<const git_tree_entry*, Replacement>> updates;
    for (size_t at = 0; at < git_tree_entrycount(tree.get()); ++at) {
      const git_tree_entry* entry = git_tree_entry_byindex(tree.get(), at);
      const std::string_view name = git_tree_entry_name(entry);
      if (git_tree_entry_type(entry) == GIT_OBJECT_TREE) {
        const auto inner = folder.folders.find(name);
        if (inner == folder.folders.end()) continue;
        const Id before = to_id(git_tree_entry_id(entry)), after = TRY(rewrite_tree(inner->second, before));
        if (after != before) updates.emplace_back(entry, Replacement{std::string(name), after});
      } else if (const auto file = folder.files.find(name); file != folder.files.end()) {
        const auto after = file->second->find(to_id(git_tree_entry_id(entry)));
        if (after != file->second->end()) updates.emplace_back(entry, after->second);
      }
    }
    Id& result = folder.rewritten[id];
    git_oid oid{};
    if (updates.empty() || !stores_) return result = updates.empty() ? id : to_id(&oid);

    const auto builder = TRY(make("build a tree", git_treebuilder_free, git_treebuilder_new, handle_, tree.get()));
    for (const auto& [entry, after] : updates) {
      TRY(check(git_treebuilder_remove(builder.get(), git_tree_entry_name(entry)), "build a tree"));
      if (after.blob.empty()) continue;
      oid = to_oid(after.blob);
      const std::string name = Path(after.path).filename();
      TRY(check(git_treebuilder_insert(nullptr, builder.get(), name.c_str(), &oid, git_tree_entry_filemode(entry)),
                "build a tree"));
    }
    if (&folder != &top_ && git_treebuilder_entrycount(builder.get()) == 0) return Id();
    TRY(check(git_treebuilder_write(&oid, builder.get()), "store a tree"));
    return result = to_id(&oid);
  }

  /// The successor of a commit, or of a tag object with its message.
  Result<Id> retarget(const Id& id) {
    git_oid oid = to_oid(id);
    const auto tag = make("read a tag", git_tag_free, git_tag_lookup, handle_, &oid);
    if (!tag) return successor(id);
    const Id before = to_id(git_tag_target_id(tag->get())), after = TRY(retarget(before));
    const char* written = git_tag_message(tag->get());
    const std::string old_message = written != nullptr ? written : "", message = filter_.message(id, old_message);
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
  const auto note = [&](const Change& change, std::span<const Id> other_parents) -> Result<> {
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
    for (const Change& change : TRY(repository.changes(commit.parent, commit.id))) TRY(note(change, commit.merged));
  }
  const auto index = TRY(make("read its index", git_index_free, git_repository_index, handle.get()));
  const Id head = TRY(repository.head()).commit;
  for (size_t at = 0; at < git_index_entrycount(index.get()); ++at) {
    const git_index_entry* entry = git_index_get_byindex(index.get(), at);
    if (entry->mode != GIT_FILEMODE_BLOB && entry->mode != GIT_FILEMODE_BLOB_EXECUTABLE) continue;
    const Id& blob = history.index_[entry->path] = to_id(&entry->id);
    TRY(note({entry->path, {}, blob}, {&head, 1}));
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
  // For each version, the number of the newest that stays among it and those that it came from; 0 if none does.
  std::unordered_map<std::string, size_t> newest_kept;
  for (size_t number = 0; const auto& [path, blob, before] : files_) {
    size_t kept = ++number;
    if (filter.unmade.contains({path, blob})) {
      kept = 0;
      for (const Id& earlier : before) kept = std::max(kept, newest_kept[earlier + path]);
      rewriter.replace_blob(path, blob, path, kept == 0 ? Id() : files_[kept - 1].blob);
    } else if (filter.file) {
      const auto after = filter.file(path, TRY(repository_.blob(blob)));
      if (after) TRY(rewriter.replace_file(path, blob, *after));
    }
    if (!filter.unmade.empty()) newest_kept[blob + path] = kept;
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

Result<> move_references(Repository& repository, const History::Rewrite& rewrite) {
  if (rewrite.references.empty()) return {};
  const std::string branch = TRY(repository.head()).branch;
  std::map<std::string, Id> targets;
  for (const auto& [name, move] : rewrite.references) targets[name] = move.second;
  TRY(vault::note_moves(repository.common_folder(), targets));
  Result<> moved;
  for (const bool is_last : {false, true}) {
    for (const auto& [name, move] : rewrite.references) {
      if (moved && (name == branch) == is_last) moved = repository.move_reference(name, move.first, move.second);
    }
  }
  // After a failure of the disk, as after a crash, the store's recovery needs the note.
  if (moved || moved.error().code != Code::storage_failed) {
    vault::end_moves(repository.common_folder(), moved.has_value());
  }
  return moved;
}

Result<> erase_unreachable(const Repository& repository, const Path& folder) {
  TRY(check_rewritable(repository));
  // A fetch that holds a lock has brought objects that no reference names yet.
  TRY(await_locks(repository));
  return exclusively(repository, [&]() -> Result<> {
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
    // The two steps of `git gc` that drop objects. Its others lock references.
    constexpr auto kLimit = std::chrono::hours(1);
    TRY(run_cleaning(folder, own, {.arguments = {"repack", "-a", "-d", "-l", "-q"}, .limit = kLimit}));
    return run_cleaning(folder, own, {.arguments = {"prune", "--expire=now"}, .limit = kLimit});
  });
}

}  // namespace memoor::git
