#include "git/salvage.hpp"

#include <git2/sys/commit.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "git/damage.hpp"
#include "git/libgit2.hpp"
#include "support/format.hpp"

namespace memoor::git {
namespace {

/// The objects of a repository, with those that are lost put back from wherever there is a copy.
class Restorer {
 public:
  Restorer(const Path& folder, const Repository& repository, git_odb* objects, git_odb* spare)
      : folder_(folder), repository_(repository), objects_(objects), spare_(spare) {}

  /// Tells it of a file that may still hold this blob.
  void note_path(const Id& blob, const std::string& path) { paths_.emplace(blob, path); }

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

  /// A file that cannot be read would keep its object from ever being written again.
  Result<> remove_garbled() const {
    std::vector<Path> garbled;
    std::error_code error;
    const Path top = repository_.common_folder() / "objects";
    for (std::filesystem::recursive_directory_iterator at(top, error), end; !error && at != end; at.increment(error)) {
      const Id id = at->path().parent_path().filename().string() + at->path().filename().string();
      if (is_id(id) && !TRY(is_readable(id))) garbled.push_back(at->path());
    }
    for (const Path& file : garbled) remove(file, error);
    return {};
  }

 private:
  Result<bool> restore(const Id& id, const std::string& path) {
    for (const std::string& place : {path, paths_.contains(id) ? paths_.at(id) : ""}) {
      if (place.empty() || vault::state_of(folder_ / place).signature == 0) continue;
      const std::string bytes = TRY(read_file(folder_ / place)).value_or("");
      for (const std::string& form : {bytes, repository_.as_stored(place, bytes).value_or("")}) {
        if (blob_id(form) == id) return write(form.data(), form.size(), GIT_OBJECT_BLOB);
      }
    }
    if (spare_ == nullptr) return false;
    const git_oid oid = to_oid(id);
    const auto copy = make("read an object", git_odb_object_free, git_odb_read, spare_, &oid);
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
  git_odb *objects_, *spare_;
  std::unordered_map<Id, std::string> paths_;
  std::unordered_set<Id> present_, lost_;
  size_t restored_ = 0;
};

/// Gives each commit a stand-in that names nothing lost. One that is whole stands for itself.
class Mender {
 public:
  Mender(git_repository* handle, Restorer& restorer) : handle_(handle), restorer_(restorer) {}

  /// A lost commit names no parent any more, but a reflog tells where the branch stood before it.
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
          bridges_[id] = before;
          break;
        }
        const auto parents = parents_of(TRY(look_up(id)).get());
        id = parents.empty() ? "" : parents.front();
      }
    }
    return {};
  }

  /// For a commit or a tag. Empty if nothing is left of it.
  Result<Id> mend(const Id& target) {
    if (!TRY(restorer_.has(target))) return mend_history(target);
    const git_oid oid = to_oid(target);
    const auto object = TRY(make("read an object", git_object_free, git_object_lookup, handle_, &oid, GIT_OBJECT_ANY));
    if (git_object_type(object.get()) == GIT_OBJECT_COMMIT) return mend_history(target);
    if (git_object_type(object.get()) == GIT_OBJECT_TREE) return mend_tree(target, {}, "");
    if (git_object_type(object.get()) != GIT_OBJECT_TAG) return target;

    const auto tag = TRY(make("read a tag", git_tag_free, git_tag_lookup, handle_, &oid));
    const Id tagged = to_id(git_tag_target_id(tag.get()));
    Id mended = TRY(mend(tagged));
    if (mended == tagged) return target;
    if (mended.empty() || git_tag_tagger(tag.get()) == nullptr) return mended;
    git_oid made = to_oid(mended);
    const auto named = TRY(make("read an object", git_object_free, git_object_lookup, handle_, &made, GIT_OBJECT_ANY));
    const char* message = git_tag_message(tag.get());
    TRY(check(git_tag_annotation_create(&made, handle_, git_tag_name(tag.get()), named.get(), git_tag_tagger(tag.get()),
                                        message != nullptr ? message : ""),
              "store a tag"));
    return to_id(&made);
  }

  /// Whether the commit is lost, or something that it changed is.
  bool lost_its_change(const Id& commit) const { return emptied_.contains(commit); }
  /// Whether a lost commit has cut the history off from older ones.
  bool has_gap() const { return has_gap_; }
  bool has_met(const Id& commit) const { return commits_.contains(commit); }
  size_t rewritten() const { return rewritten_; }

 private:
  Result<Owned<git_commit>> look_up(const Id& id) const {
    const git_oid oid = to_oid(id);
    return make("read a commit", git_commit_free, git_commit_lookup, handle_, &oid);
  }

  static std::vector<Id> parents_of(const git_commit* commit) {
    std::vector<Id> parents(git_commit_parentcount(commit));
    for (unsigned at = 0; Id& parent : parents) parent = to_id(git_commit_parent_id(commit, at++));
    return parents;
  }

  Result<Id> mend_history(const Id& tip) {
    // A commit comes up twice: to be read, and once its parents have been dealt with.
    for (std::vector<std::pair<Id, bool>> stack = {{tip, false}}; !stack.empty();) {
      const auto [id, is_ready] = std::move(stack.back());
      stack.pop_back();
      if (!is_ready && !commits_.try_emplace(id).second) continue;
      if (is_ready) {
        const Id mended = commits_[id] = TRY(mend_commit(id));
        commits_.try_emplace(mended, mended);
        continue;
      }
      stack.emplace_back(id, true);
      if (TRY(restorer_.has(id))) {
        for (Id& parent : parents_of(TRY(look_up(id)).get())) stack.emplace_back(std::move(parent), false);
      } else if (bridges_.contains(id)) {
        stack.emplace_back(bridges_[id], false);
      }
    }
    return commits_[tip];
  }

  Result<Id> mend_commit(const Id& id) {
    if (!TRY(restorer_.has(id))) {
      emptied_.insert(id);
      has_gap_ = has_gap_ || !bridges_.contains(id);
      return bridges_.contains(id) ? commits_[bridges_[id]] : Id();
    }
    const auto commit = TRY(look_up(id));
    const std::vector<Id> old_parents = parents_of(commit.get());
    std::vector<Id> parents;
    for (const Id& parent : old_parents) {
      const Id& mended = commits_[parent];
      if (!mended.empty() && !std::ranges::contains(parents, mended)) parents.push_back(mended);
    }
    const Id old_tree = to_id(git_commit_tree_id(commit.get()));
    const Id earlier = parents.empty() ? Id() : to_id(git_commit_tree_id(TRY(look_up(parents.front())).get()));
    const size_t lost_before = restorer_.lost();
    Id tree = TRY(mend_tree(old_tree, earlier, ""));
    if (restorer_.lost() > lost_before) emptied_.insert(id);
    if (tree == old_tree && parents == old_parents) return id;

    git_oid top = to_oid(tree), made;
    if (tree.empty()) {
      const auto empty = TRY(make("build a tree", git_treebuilder_free, git_treebuilder_new, handle_, nullptr));
      TRY(check(git_treebuilder_write(&top, empty.get()), "store a tree"));
    }
    const auto oids = std::ranges::to<std::vector>(parents | std::views::transform(to_oid));
    auto pointers = std::ranges::to<std::vector>(oids | std::views::transform([](const git_oid& one) { return &one; }));
    TRY(check(git_commit_create_from_ids(&made, handle_, nullptr, git_commit_author(commit.get()),
                                         git_commit_committer(commit.get()), git_commit_message_encoding(commit.get()),
                                         git_commit_message_raw(commit.get()), &top, pointers.size(), pointers.data()),
              "store a commit"));
    ++rewritten_;
    return to_id(&made);
  }

  /// `earlier` is the same folder in the parent's stand-in, and gives what is lost. Empty if nothing is left.
  Result<Id> mend_tree(const Id& id, const Id& earlier, const std::string& folder) {
    if (whole_trees_.contains(id)) return id;
    if (!TRY(restorer_.has(id))) return earlier;
    const auto tree = TRY(read_tree(handle_, id));
    const auto old = TRY(read_tree(handle_, earlier));
    std::vector<std::pair<const git_tree_entry*, Id>> changes;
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
      Id mended = named;
      if (type == GIT_OBJECT_TREE) mended = TRY(mend_tree(named, before, path + "/"));
      if (type == GIT_OBJECT_BLOB && !TRY(restorer_.has(named, path))) mended = before;
      if (mended != named) changes.emplace_back(entry, std::move(mended));
    }
    if (changes.empty()) return *whole_trees_.insert(id).first;

    const auto builder = TRY(make("build a tree", git_treebuilder_free, git_treebuilder_new, handle_, tree.get()));
    for (const auto& [entry, mended] : changes) {
      const git_oid oid = to_oid(mended);
      const char* name = git_tree_entry_name(entry);
      TRY(check(mended.empty()
                    ? git_treebuilder_remove(builder.get(), name)
                    : git_treebuilder_insert(nullptr, builder.get(), name, &oid, git_tree_entry_filemode(entry)),
                "build a tree"));
    }
    if (git_treebuilder_entrycount(builder.get()) == 0) return Id();
    git_oid made;
    TRY(check(git_treebuilder_write(&made, builder.get()), "store a tree"));
    return to_id(&made);
  }

  git_repository* handle_;
  Restorer& restorer_;
  std::unordered_map<Id, Id> commits_, bridges_;
  std::unordered_set<Id> traced_, whole_trees_, emptied_;
  size_t rewritten_ = 0;
  bool has_gap_ = false;
};

struct Indexed {
  git_index_entry entry;
  std::string path;
  Id blob;
};

std::vector<Indexed> entries_in(git_index* index) {
  std::vector<Indexed> entries;
  entries.reserve(git_index_entrycount(index));
  for (size_t at = 0; at < git_index_entrycount(index); ++at) {
    const git_index_entry* entry = git_index_get_byindex(index, at);
    entries.push_back({*entry, entry->path, to_id(&entry->id)});
  }
  return entries;
}

Result<> add_entry(git_index* index, Indexed indexed) {
  indexed.entry.path = indexed.path.c_str();
  return check(git_index_add(index, &indexed.entry), "update its index");
}

/// The index lists the files of the last commit, so it gives that commit's blobs their paths, and its trees whole.
Result<> restore_from_index(git_repository* handle, const Path& file, Restorer& restorer) {
  const auto index = TRY(make("read its index", git_index_free, git_index_open, file.c_str()));
  const auto entries = entries_in(index.get());
  // Without its cache of trees, which would pass for having written them.
  const auto bare = TRY(make("read its index", git_index_free, git_index_new));
  for (const Indexed& indexed : entries) {
    restorer.note_path(indexed.blob, indexed.path);
    TRY(add_entry(bare.get(), indexed));
  }
  git_oid tree;
  return git_index_has_conflicts(bare.get()) != 0
             ? Result<>()
             : check(git_index_write_tree_to(&tree, bare.get(), handle), "store a tree");
}

/// Makes the index agree with a new tip, so that what that lacks does not count as staged by the user. A staged version
/// that exists nowhere else stays.
Result<> reset_index(git_index* index, const Repository& repository, const Path& folder, const Id& tip, bool has_moved,
                     Restorer& restorer) {
  std::map<std::string, Id> committed;
  for (Change& file : TRY(repository.changes({}, tip))) committed[file.path] = std::move(file.after);
  const auto entries = entries_in(index);
  TRY(check(git_index_clear(index), "update its index"));
  for (const Indexed& indexed : entries) {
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
    const bool was_listed = std::ranges::contains(entries, path, &Indexed::path);
    if (has_moved || was_listed) TRY(add_entry(index, {{.mode = GIT_FILEMODE_BLOB, .id = to_oid(blob)}, path}));
  }
  return {};
}

/// The newest of each line of commits that no reference leads to.
Result<std::set<Id>> stranded_tips(const Repository& repository, git_odb* objects, const Mender& mender) {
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
    if (!mender.has_met(commit->id)) tips.insert(commit->id);
    parents.insert(commit->parent);
    parents.insert_range(commit->merged);
  }
  std::erase_if(tips, [&](const Id& id) { return parents.contains(id); });
  return tips;
}

/// Git's own commands stop at an entry that leads to a lost object.
Result<> prune_reflog(git_repository* handle, const std::string& name, Mender& mender) {
  if (git_reference_has_log(handle, name.c_str()) != 1) return {};
  const auto reflog = TRY(make("read a reflog", git_reflog_free, git_reflog_read, handle, name.c_str()));
  const size_t count = git_reflog_entrycount(reflog.get());
  for (size_t at = count; at-- > 0;) {
    const git_reflog_entry* entry = git_reflog_entry_byindex(reflog.get(), at);
    bool is_whole = true;
    for (const git_oid* oid : {git_reflog_entry_id_old(entry), git_reflog_entry_id_new(entry)}) {
      if (is_whole && git_oid_is_zero(oid) == 0) is_whole = TRY(mender.mend(to_id(oid))) == to_id(oid);
    }
    if (!is_whole) TRY(check(git_reflog_drop(reflog.get(), at, 0), "change a reflog"));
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

Result<Salvage> salvage(const Path& folder, const Repository* spare) {
  Repository repository = TRY(Repository::open(folder));
  const Head head = TRY(repository.head());
  if (repository.is_busy() || head.branch.empty()) {
    return fail(Code::unavailable, "A merge or rebase is under way, or no branch is checked out.",
                "Finish or abort it with Git, be on a branch, and try again.");
  }
  // The commit graph is a cache, and may list lost commits.
  std::error_code ignored;
  for (const char* name : {"commit-graph", "commit-graphs"}) {
    remove_all(repository.common_folder() / "objects/info" / name, ignored);
  }
  const auto handle = TRY(open_handle(folder));
  const auto objects = TRY(make("open its objects", git_odb_free, git_repository_odb, handle.get()));
  Owned<git_odb> spare_objects(nullptr, git_odb_free);
  if (spare != nullptr)
    spare_objects = TRY(make("open its objects", git_odb_free, git_repository_odb, spare->handle()));
  Restorer restorer(folder, repository, objects.get(), spare_objects.get());
  const Path index = repository.own_folder() / "index";
  TRY(restorer.remove_garbled());
  TRY(restore_from_index(handle.get(), index, restorer));

  Mender mender(handle.get(), restorer);
  std::map<std::string, Id> references;
  for (auto& [name, target] : TRY(repository.references("refs/"))) {
    references["refs/" + name] = std::move(target);
    TRY(mender.read_reflog("refs/" + name));
  }
  const Id tip = head.commit.empty() ? Id() : TRY(mender.mend(head.commit));
  const bool is_cut_off = mender.has_gap();
  Salvage done;
  std::map<std::string, std::pair<Id, Id>> moves;
  for (const auto& [name, target] : references) {
    Id mended = TRY(mender.mend(target));
    if (mended == target) continue;
    // Half of a proposal must not be approved, and what tracks a remote is fetched again.
    const bool is_proposal = name.starts_with(kPendingPrefix) || name.starts_with(kRejectedPrefix);
    if ((is_proposal && mender.lost_its_change(target)) || name.starts_with("refs/remotes/")) mended.clear();
    if (mended.empty()) done.removed.push_back(name);
    moves[name] = {target, std::move(mended)};
  }
  std::set<Id> strays;
  if (is_cut_off) strays = TRY(stranded_tips(repository, objects.get(), mender));
  for (const Id& stash : TRY(stashes_of(handle.get()))) {
    if (TRY(mender.mend(stash)) != stash) strays.insert(stash);
  }
  for (const Id& stray : strays) {
    const Id mended = TRY(mender.mend(stray));
    const std::string name = fmt("{}{}", kSalvagedPrefix, mended.substr(0, 12));
    if (!mended.empty() && !references.contains(name) && moves.try_emplace(name, "", mended).second) {
      done.added.push_back(name);
    }
  }
  done.lost = restorer.lost();
  done.rewritten = mender.rewritten();

  TRY(edit_index(index, [&](git_index* file) {
    return reset_index(file, repository, folder, tip, tip != head.commit, restorer);
  }));
  done.restored = restorer.restored();
  TRY(sync_path(index));
  TRY(sync_path(repository.common_folder() / "objects"));
  // What is added comes first, and the branch last, so that until the end a second run finds the same to do.
  auto order = std::ranges::to<std::vector>(moves | std::views::keys);
  std::ranges::stable_sort(order, {}, [&](auto& name) {
    return name == head.branch ? 2 : moves[name].first.empty() ? 0 : 1;
  });
  for (const std::string& name : order) TRY(repository.move_reference(name, moves[name].first, moves[name].second));
  references["HEAD"];
  for (const std::string& name : references | std::views::keys) TRY(prune_reflog(handle.get(), name, mender));
  return done;
}

}  // namespace memoor::git
