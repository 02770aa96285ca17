// Writing objects, references and the index.

#include <git2/sys/commit.h>
#include <git2/sys/mempack.h>

#include <algorithm>
#include <future>

#include "git/libgit2.hpp"
#include "support/format.hpp"

namespace memoor::git {
namespace {

/// From this many objects on, one pack is quicker to sync than a file for each.
constexpr size_t kMinObjectsToPack = 48;
/// The number of threads that write loose objects. Syncs that run together take little longer than one.
constexpr size_t kWriterThreads = 4;

constexpr const char* kCommitEmail = "memoor@localhost";

/// The part of a path that starts at `depth`, with its slash if it names a folder.
std::string_view segment(const File* file, size_t depth) {
  const std::string_view rest = std::string_view(file->path).substr(depth);
  const size_t slash = rest.find('/');
  return slash == std::string_view::npos ? rest : rest.substr(0, slash + 1);
}

void copy_status(const FileStatus& status, git_index_entry& entry) {
  entry.ctime = {static_cast<int32_t>(status.changed.tv_sec), static_cast<uint32_t>(status.changed.tv_nsec)};
  entry.mtime = {static_cast<int32_t>(status.modified.tv_sec), static_cast<uint32_t>(status.modified.tv_nsec)};
  entry.dev = status.device;
  entry.ino = status.inode;
  entry.uid = status.user;
  entry.gid = status.group;
  entry.file_size = status.size;
}

/// Handles "racy Git". Git compares times to the second, and rereads only files that are as new as the index. After we
/// rewrite the index, Git would miss an edit made in the second when the old index was `written`. So such an entry gets
/// the size 0, which makes Git read the file.
Result<> smudge_racy_entries(git_index* index, const Path& work_tree, time_t written) {
  for (size_t at = 0; at < git_index_entrycount(index); ++at) {
    git_index_entry entry = *git_index_get_byindex(index, at);
    if (entry.mtime.seconds < written || entry.file_size == 0 || git_index_entry_is_conflict(&entry) != 0) continue;
    const auto status = file_status(work_tree / entry.path, Symlinks::no_follow);
    if (!status || std::cmp_equal(status->modified.tv_nsec, entry.mtime.nanoseconds)) continue;
    entry.file_size = 0;
    TRY(check(git_index_add(index, &entry), "update its index"));
  }
  return {};
}

Result<> check_move(int status, const std::string& name) {
  if (status == GIT_EMODIFIED || status == GIT_EEXISTS) {
    return fail(Code::revision_conflict, "Another program moved the branch during the write.", "Try again.");
  }
  if (status == GIT_ELOCKED) {
    return fail(Code::unavailable, fmt("Another program holds .git/{}.lock in the vault.", name),
                "If no Git program is running in the vault, one has crashed: delete that file.");
  }
  return check(status, "move a branch");
}

Result<> set_reference(git_repository* repository, const std::string& name, const Id& from, const Id& to) {
  const git_oid expected = to_oid(from), wanted = to_oid(to);
  git_reference* moved = nullptr;
  const int status = git_reference_create_matching(&moved, repository, name.c_str(), &wanted, from.empty() ? 0 : 1,
                                                   from.empty() ? nullptr : &expected, "memoor");
  git_reference_free(moved);
  return check_move(status, name);
}

Result<> remove_reference(git_repository* repository, const std::string& name, const Id& from) {
  git_reference* found = nullptr;
  const int status = git_reference_lookup(&found, repository, name.c_str());
  if (status == GIT_ENOTFOUND) return {};
  TRY(check(status, "read a branch"));
  const Owned<git_reference> reference(found, git_reference_free);
  const git_oid* target = git_reference_target(found);
  const bool has_moved = !from.empty() && target != nullptr && to_id(target) != from;
  return check_move(has_moved ? GIT_EMODIFIED : git_reference_delete(found), name);
}

Result<> write_loose(const Path& folder, std::span<const Owned<git_odb_object>> objects) {
  const auto disk = TRY(make("open its objects", git_odb_free, git_odb_new));
  git_odb_backend* loose = nullptr;
  TRY(check(git_odb_backend_loose(&loose, folder.c_str(), -1, 1, 0, 0), "open its objects"));
  TRY(check(git_odb_add_backend(disk.get(), loose, 1), "open its objects"));
  for (const auto& object : objects) {
    git_oid oid;
    TRY(check(git_odb_write(&oid, disk.get(), git_odb_object_data(object.get()), git_odb_object_size(object.get()),
                            git_odb_object_type(object.get())),
              "store an object"));
  }
  return {};
}

}  // namespace

Result<std::string> Repository::as_stored(const std::string& path, std::string_view bytes) const {
  const char* driver = nullptr;
  TRY(check(git_attr_get(&driver, handle_.get(), 0, path.c_str(), "filter"), "read its attributes"));
  // Skipping a filter such as git-crypt would commit the file unencrypted.
  if (git_attr_value(driver) == GIT_ATTR_VALUE_STRING) {
    return fail(Code::storage_failed,
                fmt("The file is set to use the Git filter `{}`, which Memoor cannot run.", driver),
                "Take the filter off this path in .gitattributes, or edit and commit the file by hand.");
  }
  if (!bytes.contains('\r')) return std::string(bytes);
  // With automatic line ends, Git keeps CRLF in a file that was committed with CRLF. It looks that up in the index.
  const auto index = TRY(make("read its index", git_index_free, git_repository_index, handle_.get()));
  TRY(check(git_index_clear(index.get()), "convert line ends"));
  if (const Id blob = TRY(blob_at(TRY(head()).commit, path)); !blob.empty()) {
    const git_index_entry entry{.mode = GIT_FILEMODE_BLOB, .id = to_oid(blob), .path = path.c_str()};
    TRY(check(git_index_add(index.get(), &entry), "convert line ends"));
  }
  const auto filters = TRY(make("read its attributes", git_filter_list_free, git_filter_list_load, handle_.get(),
                                nullptr, path.c_str(), GIT_FILTER_TO_ODB, GIT_FILTER_ALLOW_UNSAFE));
  git_buf buffer = GIT_BUF_INIT;
  const Owned<git_buf> owned(&buffer, git_buf_dispose);
  TRY(check(git_filter_list_apply_to_buffer(&buffer, filters.get(), bytes.data(), bytes.size()), "convert line ends"));
  return std::string(buffer.ptr, buffer.size);
}

Result<> Repository::move_reference(const std::string& name, const Id& from, const Id& to) {
  TRY(to.empty() ? remove_reference(handle_.get(), name, from) : set_reference(handle_.get(), name, from, to));
  if (!from.empty() && !to.empty()) return flush_drive_cache(common_folder());
  // libgit2 syncs neither a removal nor the folders that it makes for a new name.
  for (Path folder = Path(name).parent_path(); !folder.empty(); folder = folder.parent_path()) {
    if (std::error_code ignored; exists(common_folder() / folder, ignored)) TRY(sync_path(common_folder() / folder));
  }
  return {};
}

/// `files` are sorted, and share their first `depth` bytes. Gives an empty id for a folder with nothing left in it.
Result<Id> Repository::stage_tree(const Id& base, std::span<const File* const> files, size_t depth) {
  const auto old = TRY(read_tree(handle_.get(), base));
  const auto tree = TRY(make("build a tree", git_treebuilder_free, git_treebuilder_new, handle_.get(), old.get()));
  git_oid oid;
  while (!files.empty()) {
    std::string name(segment(files.front(), depth));
    const size_t count =
        std::ranges::find_if(files, [&](auto file) { return segment(file, depth) != name; }) - files.begin();
    const bool is_folder = name.ends_with('/');
    if (is_folder) name.pop_back();
    const git_tree_entry* entry = git_treebuilder_get(tree.get(), name.c_str());
    const git_filemode_t old_mode = entry ? git_tree_entry_filemode(entry) : GIT_FILEMODE_UNREADABLE;

    Id id;
    git_filemode_t mode = old_mode == GIT_FILEMODE_BLOB_EXECUTABLE ? old_mode : GIT_FILEMODE_BLOB;
    if (is_folder) {
      mode = GIT_FILEMODE_TREE;
      const Id folder = old_mode == mode ? to_id(git_tree_entry_id(entry)) : Id();
      id = TRY(stage_tree(folder, files.first(count), depth + name.size() + 1));
    } else if (const auto& bytes = files.front()->bytes) {
      TRY(check(git_blob_create_from_buffer(&oid, handle_.get(), bytes->data(), bytes->size()), "store a file"));
      id = staged_.emplace_back(to_id(&oid));
    }
    oid = to_oid(id);
    if (!id.empty()) TRY(check(git_treebuilder_insert(nullptr, tree.get(), name.c_str(), &oid, mode), "build a tree"));
    if (id.empty() && entry) TRY(check(git_treebuilder_remove(tree.get(), name.c_str()), "build a tree"));
    files = files.subspan(count);
  }
  if (depth > 0 && git_treebuilder_entrycount(tree.get()) == 0) return Id();
  TRY(check(git_treebuilder_write(&oid, tree.get()), "store a tree"));
  return staged_.emplace_back(to_id(&oid));
}

Result<Id> Repository::stage_commit(const Id& parent, std::span<const File> files, const std::string& author,
                                    const std::string& message, const Id& merged) {
  std::vector<const File*> sorted;
  sorted.reserve(files.size());
  for (const File& file : files) sorted.push_back(&file);
  std::ranges::sort(sorted, {}, &File::path);
  const git_oid tree = to_oid(TRY(stage_tree(TRY(tree_of(parent)), sorted, 0)));

  const auto writer = TRY(make("sign a commit", git_signature_free, git_signature_now, author.c_str(), kCommitEmail));
  const auto committer = TRY(make("sign a commit", git_signature_free, git_signature_now, "Memoor", kCommitEmail));
  const git_oid first = to_oid(parent), second = to_oid(merged);
  std::array parents = {&first, &second};
  const size_t parent_count = parent.empty() ? 0 : (merged.empty() ? 1 : 2);
  git_oid oid;
  TRY(check(git_commit_create_from_ids(&oid, handle_.get(), nullptr, writer.get(), committer.get(), nullptr,
                                       message.c_str(), &tree, parent_count, parents.data()),
            "store a commit"));
  return staged_.emplace_back(to_id(&oid));
}

Result<> Repository::store_staged() {
  if (staged_.empty()) return {};
  TRY(staged_.size() < kMinObjectsToPack ? store_loose() : store_packed());
  drop_staged();
  return {};
}

Result<> Repository::store_loose() {
  const Path folder = common_folder() / "objects";
  const auto source = TRY(make("open its objects", git_odb_free, git_repository_odb, handle_.get()));
  std::vector<std::vector<Owned<git_odb_object>>> batches(std::min(kWriterThreads, staged_.size()));
  for (size_t at = 0; at < staged_.size(); ++at) {
    const git_oid oid = to_oid(staged_[at]);
    auto object = TRY(make("read an object", git_odb_object_free, git_odb_read, source.get(), &oid));
    batches[at % batches.size()].push_back(std::move(object));
  }
  std::vector<std::future<Result<>>> writes;
  writes.reserve(batches.size());
  for (const auto& batch : batches) writes.push_back(std::async([&] { return write_loose(folder, batch); }));
  for (auto& written : writes) TRY(written.get());
  // libgit2 syncs each object and its folder, but not the name of a folder that is new.
  return sync_path(folder);
}

Result<> Repository::store_packed() {
  const auto pack = TRY(make("build a pack", git_packbuilder_free, git_packbuilder_new, handle_.get()));
  for (const Id& id : staged_) {
    const git_oid oid = to_oid(id);
    TRY(check(git_packbuilder_insert(pack.get(), &oid, nullptr), "build a pack"));
  }
  TRY(check(git_packbuilder_write(pack.get(), nullptr, 0, nullptr, nullptr), "store a pack"));
  return flush_drive_cache(common_folder() / "objects");
}

void Repository::drop_staged() {
  git_mempack_reset(staging_);
  staged_.clear();
}

Result<> edit_index(const Path& index, const std::function<Result<>(git_index*)>& edit) {
  // libgit2 would try to take index.lock, which the caller holds, so it edits a copy.
  const Path copy = scratch_in(index.parent_path()) / "index";
  std::error_code error;
  for (const char* ending : {"", ".lock"}) std::filesystem::remove(copy.string() + ending, error);
  if (exists(index, error) && !copy_file(index, copy, error)) return file_error("copy", index, error);
  const auto file = TRY(make("read its index", git_index_free, git_index_open, copy.c_str()));
  TRY(edit(file.get()));
  TRY(check(git_index_write(file.get()), "write its index"));
  rename(copy, index, error);
  return error ? file_error("write", index, error) : Result<>();
}

Result<> update_index(const Path& index, const Path& work_tree, const std::map<std::string, IndexEntry>& entries) {
  return edit_index(index, [&](git_index* file) -> Result<> {
    if (const auto old = file_status(index)) TRY(smudge_racy_entries(file, work_tree, old->modified.tv_sec));
    for (const auto& [path, wanted] : entries) {
      const git_index_entry* old = git_index_get_bypath(file, path.c_str(), 0);
      if (wanted.blob.empty()) {
        if (old) TRY(check(git_index_remove(file, path.c_str(), 0), "update its index"));
        continue;
      }
      git_index_entry entry{
          .mode = old ? old->mode : uint32_t{GIT_FILEMODE_BLOB}, .id = to_oid(wanted.blob), .path = path.c_str()};
      if (wanted.fresh) {
        if (const auto status = file_status(work_tree / path, Symlinks::no_follow)) copy_status(*status, entry);
      }
      TRY(check(git_index_add(file, &entry), "update its index"));
    }
    return {};
  });
}

}  // namespace memoor::git
