#include "git/repair.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "git/damage.hpp"
#include "git/index_lock.hpp"
#include "git/libgit2.hpp"
#include "git/work_tree.hpp"
#include "support/text.hpp"

namespace memoor::git {
namespace {

/// Puts lost objects back from the files of the work tree, or from the copy of the remote.
class ObjectRestorer {
 public:
  ObjectRestorer(const Path& folder, const Repository& repository, git_odb* objects, git_odb* remote_copy)
      : folder_(folder), repository_(repository), objects_(objects), remote_copy_(remote_copy) {}

  /// Names a file that may still hold this blob.
  void add_path(const Id& blob, const std::string& path) { paths_.emplace(blob, path); }

  /// Whether the object can be read, if need be after restoring it.
  Result<bool> has(const Id& id, const std::string& path = {}) {
    if (present_.contains(id)) return true;
    if (!TRY(is_readable(id))) {
      if (!TRY(restore(id, path)) || !TRY(is_readable(id))) {
        lost_.insert(id);
        return false;
      }
      lost_.erase(id);
      ++restored_;
    }
    present_.insert(id);
    return true;
  }

  size_t restored() const { return restored_; }
  size_t lost() const { return lost_.size(); }

  Result<bool> is_readable(const Id& id) const {
    const git_oid oid = to_oid(id);
    const auto object = make("read an object", git_odb_object_free, git_odb_read, objects_, &oid);
    if (!object && !is_damage(object.error())) return std::unexpected(object.error());
    return object.has_value();
  }

  /// Git does not write an object whose file exists, so a corrupt file would keep its object from being restored.
  Result<> remove_corrupt_objects() const {
    std::vector<Path> corrupt;
    for (const Path& file : list_recursively(repository_.common_folder() / "objects")) {
      const Id id = file.parent_path().filename().string() + file.filename().string();
      if (is_id(id) && !TRY(is_readable(id))) corrupt.push_back(file);
    }
    for (std::error_code ignored; const Path& file : corrupt) remove(file, ignored);
    return {};
  }

 private:
  Result<bool> restore(const Id& id, const std::string& path) {
    for (const std::string& place : {path, paths_.contains(id) ? paths_.at(id) : ""}) {
      if (place.empty() || state_of(folder_ / place).signature == 0) continue;
      const std::string bytes = TRY(read_file(folder_ / place)).value_or("");
      for (const std::string& form : {bytes, repository_.as_stored(place, bytes).value_or("")}) {
        if (blob_id(form) == id) return write(form.data(), form.size(), GIT_OBJECT_BLOB);
      }
    }
    if (remote_copy_ == nullptr) return false;
    const git_oid oid = to_oid(id);
    const auto copy = make("read an object", git_odb_object_free, git_odb_read, remote_copy_, &oid);
    if (!copy) return false;
    return write(git_odb_object_data(copy->get()), git_odb_object_size(copy->get()), git_odb_object_type(copy->get()));
  }

  Result<bool> write(const void* bytes, size_t size, git_object_t type) {
    git_oid oid;
    TRY(check(git_odb_write(&oid, objects_, bytes, size, type), "store an object"));
    return true;
  }

  const Path& folder_;
  const Repository& repository_;
  git_odb *objects_, *remote_copy_;
  std::unordered_map<Id, std::string> paths_;
  std::unordered_set<Id> present_, lost_;
  size_t restored_ = 0;
};

/// Finds a replacement for each commit that refers to no lost object. An intact commit is its own replacement.
class HistoryRepairer {
 public:
  HistoryRepairer(git_repository* handle, ObjectRestorer& restorer) : handle_(handle), restorer_(restorer) {}

  /// The parents of a lost commit are unknown, but a reflog tells where the branch was before that commit.
  Result<> read_reflog(const std::string& name) {
    const auto reflog = make("read a reflog", git_reflog_free, git_reflog_read, handle_, name.c_str());
    for (size_t at = reflog ? git_reflog_entrycount(reflog->get()) : 0; at-- > 0;) {
      const git_reflog_entry* entry = git_reflog_entry_byindex(reflog->get(), at);
      const char* message = git_reflog_entry_message(entry);
      // After a reset or an amendment, the old tip is not an ancestor, and may have been dropped on purpose.
      const std::string_view cause = message != nullptr ? message : "";
      if ((cause != "memoor" && !cause.starts_with("commit:")) ||
          git_oid_is_zero(git_reflog_entry_id_old(entry)) != 0) {
        continue;
      }
      const Id before = to_id(git_reflog_entry_id_old(entry));
      traced_.insert(before);
      for (Id id = to_id(git_reflog_entry_id_new(entry)); !id.empty() && traced_.insert(id).second;) {
        if (!TRY(restorer_.is_readable(id))) {
          predecessors_[id] = before;
          break;
        }
        const auto parents = parents_of(TRY(read_commit(handle_, id)).get());
        id = parents.empty() ? "" : parents.front();
      }
    }
    return {};
  }

  /// Gives the replacement of a commit, a tag or a tree, or an empty id if nothing is left of it.
  Result<Id> repair_object(const Id& target) {
    if (!TRY(restorer_.has(target))) return repair_history(target);
    const auto object = TRY(read_object(handle_, target));
    if (git_object_type(object.get()) == GIT_OBJECT_COMMIT) return repair_history(target);
    if (git_object_type(object.get()) == GIT_OBJECT_TREE) return repair_tree(target, {}, "");
    if (git_object_type(object.get()) != GIT_OBJECT_TAG) return target;

    const git_oid oid = to_oid(target);
    const auto tag = TRY(make("read a tag", git_tag_free, git_tag_lookup, handle_, &oid));
    const Id tagged = to_id(git_tag_target_id(tag.get()));
    Id repaired = TRY(repair_object(tagged));
    if (repaired == tagged) return target;
    if (repaired.empty() || git_tag_tagger(tag.get()) == nullptr) return repaired;
    return copy_tag(handle_, tag.get(), repaired, message_of(tag.get()));
  }

  /// Whether the commit is lost, or something that it changed is.
  bool lost_its_change(const Id& commit) const { return incomplete_.contains(commit); }
  /// Whether a lost commit has cut the history off from older ones.
  bool has_gap() const { return has_gap_; }
  bool has_visited(const Id& commit) const { return commits_.contains(commit); }
  size_t rewritten() const { return rewritten_; }

 private:
  Result<Id> repair_history(const Id& tip) {
    // Each commit is on the stack twice: first to be read, and again after its parents are done.
    for (std::vector<std::pair<Id, bool>> stack = {{tip, false}}; !stack.empty();) {
      const auto [id, is_ready] = std::move(stack.back());
      stack.pop_back();
      if (!is_ready && !commits_.try_emplace(id).second) continue;
      if (is_ready) {
        const Id repaired = commits_[id] = TRY(repair_commit(id));
        commits_.try_emplace(repaired, repaired);
        continue;
      }
      stack.emplace_back(id, true);
      if (TRY(restorer_.has(id))) {
        for (Id& parent : parents_of(TRY(read_commit(handle_, id)).get())) stack.emplace_back(std::move(parent), false);
      } else if (predecessors_.contains(id)) {
        stack.emplace_back(predecessors_[id], false);
      }
    }
    return commits_[tip];
  }

  Result<Id> repair_commit(const Id& id) {
    if (!TRY(restorer_.has(id))) {
      incomplete_.insert(id);
      has_gap_ = has_gap_ || !predecessors_.contains(id);
      return predecessors_.contains(id) ? commits_[predecessors_[id]] : Id();
    }
    const auto commit = TRY(read_commit(handle_, id));
    const std::vector<Id> old_parents = parents_of(commit.get());
    std::vector<Id> parents;
    for (const Id& parent : old_parents) {
      const Id& repaired = commits_[parent];
      if (!repaired.empty() && !std::ranges::contains(parents, repaired)) parents.push_back(repaired);
    }
    const Id old_tree = to_id(git_commit_tree_id(commit.get()));
    const Id earlier =
        parents.empty() ? Id() : to_id(git_commit_tree_id(TRY(read_commit(handle_, parents.front())).get()));
    const size_t lost_before = restorer_.lost();
    const Id tree = TRY(repair_tree(old_tree, earlier, ""));
    if (restorer_.lost() > lost_before) incomplete_.insert(id);
    if (tree == old_tree && parents == old_parents) return id;
    ++rewritten_;
    return copy_commit(handle_, commit.get(), tree, parents, git_commit_message_raw(commit.get()));
  }

  /// A lost entry is taken from `earlier`, the same folder in the repaired parent. Gives an empty id if nothing is
  /// left.
  Result<Id> repair_tree(const Id& id, const Id& earlier, const std::string& folder) {
    if (intact_trees_.contains(id)) return id;
    if (!TRY(restorer_.has(id))) return earlier;
    const auto tree = TRY(read_tree(handle_, id));
    const auto old = TRY(read_tree(handle_, earlier));
    std::vector<TreeEdit> edits;
    for (size_t at = 0; at < git_tree_entrycount(tree.get()); ++at) {
      const git_tree_entry* entry = git_tree_entry_byindex(tree.get(), at);
      const git_object_t type = git_tree_entry_type(entry);
      const git_tree_entry* was = old ? git_tree_entry_byname(old.get(), git_tree_entry_name(entry)) : nullptr;
      if (type == GIT_OBJECT_COMMIT || (was != nullptr && git_tree_entry_cmp(was, entry) == 0 &&
                                        git_oid_equal(git_tree_entry_id(was), git_tree_entry_id(entry)) != 0)) {
        continue;
      }
      const Id named = to_id(git_tree_entry_id(entry));
      const Id before = was != nullptr && git_tree_entry_type(was) == type ? to_id(git_tree_entry_id(was)) : Id();
      const std::string path = folder + git_tree_entry_name(entry);
      Id repaired = named;
      if (type == GIT_OBJECT_TREE) repaired = TRY(repair_tree(named, before, path + "/"));
      if (type == GIT_OBJECT_BLOB && !TRY(restorer_.has(named, path))) repaired = before;
      if (repaired != named) edits.push_back({entry, git_tree_entry_name(entry), std::move(repaired)});
    }
    if (edits.empty()) return *intact_trees_.insert(id).first;
    return copy_tree(handle_, tree.get(), edits);
  }

  git_repository* handle_;
  ObjectRestorer& restorer_;
  std::unordered_map<Id, Id> commits_, predecessors_;
  std::unordered_set<Id> traced_, intact_trees_, incomplete_;
  size_t rewritten_ = 0;
  bool has_gap_ = false;
};

struct CopiedIndexEntry {
  git_index_entry entry;
  std::string path;
  Id blob;
};

std::vector<CopiedIndexEntry> entries_in(git_index* index) {
  std::vector<CopiedIndexEntry> entries(git_index_entrycount(index));
  for (size_t at = 0; at < entries.size(); ++at) {
    const git_index_entry* entry = git_index_get_byindex(index, at);
    entries[at] = {*entry, entry->path, to_id(&entry->id)};
  }
  return entries;
}

Result<> add_entry(git_index* index, CopiedIndexEntry indexed) {
  indexed.entry.path = indexed.path.c_str();
  return check(git_index_add(index, &indexed.entry), "update its index");
}

/// The index lists the files of the last commit. So it gives the paths of that commit's blobs, and its trees can be
/// written again.
Result<> restore_from_index(git_repository* handle, const Path& file, ObjectRestorer& restorer) {
  const auto index = TRY(make("read its index", git_index_free, git_index_open, file.c_str()));
  const auto entries = entries_in(index.get());
  // The entries are copied to a new index, since libgit2 does not write a tree that the index has cached.
  const auto bare = TRY(make("read its index", git_index_free, git_index_new));
  for (const CopiedIndexEntry& indexed : entries) {
    restorer.add_path(indexed.blob, indexed.path);
    TRY(add_entry(bare.get(), indexed));
  }
  if (git_index_has_conflicts(bare.get()) != 0) return {};
  git_oid tree;
  return check(git_index_write_tree_to(&tree, bare.get(), handle), "store a tree");
}

/// Makes the index match a repaired tip, so that changes which the tip has lost do not count as staged by the user. A
/// staged version that exists nowhere else stays.
Result<> reset_index(git_index* index, const Repository& repository, const Path& folder, const Id& tip, bool has_moved,
                     ObjectRestorer& restorer) {
  std::map<std::string, Id> committed;
  for (Change& file : TRY(repository.changes({}, tip))) committed[file.path] = std::move(file.after);
  const auto entries = entries_in(index);
  TRY(check(git_index_clear(index), "update its index"));
  for (const CopiedIndexEntry& indexed : entries) {
    const bool is_file = indexed.entry.mode == GIT_FILEMODE_BLOB || indexed.entry.mode == GIT_FILEMODE_BLOB_EXECUTABLE;
    const auto in_tip = committed.find(indexed.path);
    if (is_file && (in_tip == committed.end() || in_tip->second != indexed.blob)) {
      if (!TRY(restorer.has(indexed.blob, indexed.path))) continue;
      const std::string bytes = read_file(folder / indexed.path).value_or(std::nullopt).value_or("");
      if (has_moved && blob_id(repository.as_stored(indexed.path, bytes).value_or("")) == indexed.blob) continue;
    }
    TRY(add_entry(index, indexed));
    if (in_tip != committed.end()) committed.erase(in_tip);
  }
  for (const auto& [path, blob] : committed) {
    const bool was_listed = std::ranges::contains(entries, path, &CopiedIndexEntry::path);
    if (has_moved || was_listed) TRY(add_entry(index, {{.mode = GIT_FILEMODE_BLOB, .id = to_oid(blob)}, path}));
  }
  return {};
}

/// The newest commit of each chain of commits that no reference leads to.
Result<std::set<Id>> dangling_tips(const Repository& repository, git_odb* objects, const HistoryRepairer& repairer) {
  std::vector<git_oid> all;
  const auto collect = [](const git_oid* oid, void* list) {
    static_cast<std::vector<git_oid>*>(list)->push_back(*oid);
    return 0;
  };
  TRY(check(git_odb_foreach(objects, collect, &all), "list its objects"));
  std::set<Id> tips, parents;
  for (const git_oid& oid : all) {
    size_t size = 0;
    git_object_t type = GIT_OBJECT_INVALID;
    if (git_odb_read_header(&size, &type, objects, &oid) != 0 || type != GIT_OBJECT_COMMIT) continue;
    const auto commit = repository.commit(to_id(&oid));
    if (!commit) continue;
    if (!repairer.has_visited(commit->id)) tips.insert(commit->id);
    parents.insert(commit->parent);
    parents.insert_range(commit->merged);
  }
  std::erase_if(tips, [&](const Id& id) { return parents.contains(id); });
  return tips;
}

/// Removes the entries that lead to a lost object, at which Git's own commands would stop.
Result<> prune_reflog(git_repository* handle, const std::string& name, HistoryRepairer& repairer) {
  if (git_reference_has_log(handle, name.c_str()) != 1) return {};
  const auto reflog = TRY(make("read a reflog", git_reflog_free, git_reflog_read, handle, name.c_str()));
  const size_t count = git_reflog_entrycount(reflog.get());
  for (size_t at = count; at-- > 0;) {
    const git_reflog_entry* entry = git_reflog_entry_byindex(reflog.get(), at);
    bool is_intact = true;
    for (const git_oid* oid : {git_reflog_entry_id_old(entry), git_reflog_entry_id_new(entry)}) {
      if (is_intact && git_oid_is_zero(oid) == 0) is_intact = TRY(repairer.repair_object(to_id(oid))) == to_id(oid);
    }
    if (!is_intact) TRY(check(git_reflog_drop(reflog.get(), at, 0), "change a reflog"));
  }
  return git_reflog_entrycount(reflog.get()) == count ? Result<>()
                                                      : check(git_reflog_write(reflog.get()), "change a reflog");
}

/// Each stash but the newest is named only by a reflog.
Result<std::set<Id>> stashes_of(git_repository* handle) {
  std::set<Id> stashes;
  if (git_reference_has_log(handle, "refs/stash") != 1) return stashes;
  const auto reflog = TRY(make("read a reflog", git_reflog_free, git_reflog_read, handle, "refs/stash"));
  for (size_t at = 0; at < git_reflog_entrycount(reflog.get()); ++at) {
    stashes.insert(to_id(git_reflog_entry_id_new(git_reflog_entry_byindex(reflog.get(), at))));
  }
  return stashes;
}

}  // namespace

Result<RepairReport> repair(const Path& folder, const Repository* remote_copy) {
  Repository repository = TRY(Repository::open(folder));
  const Head head = TRY(repository.head());
  if (repository.is_busy() || head.branch.empty()) {
    return fail(Code::unavailable,
                msg("git.merge_or_no_branch", "A merge or rebase is under way, or no branch is checked out."),
                msg("git.finish_merge", "Finish or abort it with Git, be on a branch, and try again."));
  }
  // The commit graph is a cache, and may list lost commits.
  for (std::error_code ignored; const char* name : {"commit-graph", "commit-graphs"}) {
    remove_all(repository.common_folder() / "objects/info" / name, ignored);
  }
  const auto handle = TRY(open_handle(folder));
  const auto objects = TRY(objects_of(handle.get()));
  Owned<git_odb> remote_objects(nullptr, git_odb_free);
  if (remote_copy != nullptr) remote_objects = TRY(objects_of(remote_copy->handle()));
  ObjectRestorer restorer(folder, repository, objects.get(), remote_objects.get());
  const Path index = repository.own_folder() / "index";
  TRY(restorer.remove_corrupt_objects());
  TRY(restore_from_index(handle.get(), index, restorer));

  HistoryRepairer repairer(handle.get(), restorer);
  std::map<std::string, Id> references;
  for (auto& [name, target] : TRY(repository.references("refs/"))) {
    references["refs/" + name] = std::move(target);
    TRY(repairer.read_reflog("refs/" + name));
  }
  const Id tip = head.commit.empty() ? Id() : TRY(repairer.repair_object(head.commit));
  const bool is_cut_off = repairer.has_gap();
  RepairReport report;
  std::map<std::string, std::pair<Id, Id>> moves;
  for (const auto& [name, target] : references) {
    Id repaired = TRY(repairer.repair_object(target));
    if (repaired == target) continue;
    // An incomplete proposal must not be approved. A remote-tracking branch can be fetched again.
    const bool is_proposal = name.starts_with(kPendingPrefix) || name.starts_with(kRejectedPrefix);
    if ((is_proposal && repairer.lost_its_change(target)) || name.starts_with("refs/remotes/")) repaired.clear();
    if (repaired.empty()) report.removed.push_back(name);
    moves[name] = {target, std::move(repaired)};
  }
  std::set<Id> dangling;
  if (is_cut_off) dangling = TRY(dangling_tips(repository, objects.get(), repairer));
  for (const Id& stash : TRY(stashes_of(handle.get()))) {
    if (TRY(repairer.repair_object(stash)) != stash) dangling.insert(stash);
  }
  for (const Id& commit_id : dangling) {
    const Id repaired = TRY(repairer.repair_object(commit_id));
    const std::string name = fmt("{}{}", kSalvagedPrefix, repaired.substr(0, 12));
    if (!repaired.empty() && !references.contains(name) && moves.try_emplace(name, "", repaired).second) {
      report.added.push_back(name);
    }
  }
  report.lost = restorer.lost();
  report.rewritten = repairer.rewritten();

  TRY(edit_index(index, [&](git_index* file) {
    return reset_index(file, repository, folder, tip, tip != head.commit, restorer);
  }));
  report.restored = restorer.restored();
  TRY(sync_path(index));
  TRY(sync_path(repository.common_folder() / "objects"));
  // New references come first and the branch last, so that a second run after a crash finds the same work to do.
  auto order = std::ranges::to<std::vector>(moves | std::views::keys);
  std::ranges::stable_sort(order, {}, [&](auto& name) {
    return name == head.branch ? 2 : moves[name].first.empty() ? 0 : 1;
  });
  for (const std::string& name : order) TRY(repository.move_reference(name, moves[name].first, moves[name].second));
  references["HEAD"];
  for (const std::string& name : references | std::views::keys) TRY(prune_reflog(handle.get(), name, repairer));
  return report;
}

}  // namespace memoor::git
