#include "git/repository.hpp"

#include <git2/sys/commit.h>
#include <git2/sys/mempack.h>
#include <git2/sys/odb_backend.h>
#include <git2/sys/repository.h>

#include <algorithm>
#include <future>
#include <ranges>

#include "git/libgit2.hpp"
#include "support/text.hpp"

namespace memoor::git {
namespace {

/// From this many objects on, one pack is quicker to sync than a file for each.
constexpr size_t kMinObjectsToPack = 48;
/// The number of threads that write loose objects. Syncs that run together take little longer than one.
constexpr size_t kWriterThreads = 12;

Result<> create(const Path& folder) {
  git_repository_init_options options = GIT_REPOSITORY_INIT_OPTIONS_INIT;
  options.flags = GIT_REPOSITORY_INIT_MKPATH;
  options.initial_head = "main";
  TRY(make("create a repository", git_repository_free, git_repository_init_ext, folder.c_str(), &options));
  for (const char* name : {".git/HEAD", ".git/config", ".git/refs", ".git", ".", ".."}) TRY(sync_path(folder / name));
  return {};
}

/// For an error that a repair cannot mend. The result does not count as damage.
std::unexpected<Error> with_hint(const Error& error, Message hint) {
  return fail(error.code, error.message, std::move(hint));
}

/// The entry's id if it is of this kind. Links and submodules are neither files nor folders.
Id id_if(const git_tree_entry* entry, git_object_t kind) {
  const bool matches =
      entry && git_tree_entry_type(entry) == kind && git_tree_entry_filemode(entry) != GIT_FILEMODE_LINK;
  return matches ? to_id(git_tree_entry_id(entry)) : Id();
}

const git_tree_entry* find_entry(const git_tree* tree, const char* name) {
  return tree ? git_tree_entry_byname(tree, name) : nullptr;
}

// This replaces libgit2's diff, which visits every entry of both trees, even in folders that are equal.
Result<> compare(git_repository* repository, const git_tree* from, const git_tree* to, const std::string& folder,
                 std::vector<Change>& changes) {
  for (const git_tree* side : {to, from}) {
    for (size_t position = 0; side && position < git_tree_entrycount(side); ++position) {
      const char* name = git_tree_entry_name(git_tree_entry_byindex(side, position));
      const git_tree_entry* before = find_entry(from, name);
      const git_tree_entry* after = find_entry(to, name);
      if (after && (side == from || (before && git_oid_equal(git_tree_entry_id(before), git_tree_entry_id(after))))) {
        continue;
      }
      Change change{folder + name, id_if(before, GIT_OBJECT_BLOB), id_if(after, GIT_OBJECT_BLOB)};
      if (change.before != change.after) changes.push_back(std::move(change));
      const auto old_folder = TRY(read_tree(repository, id_if(before, GIT_OBJECT_TREE)));
      const auto new_folder = TRY(read_tree(repository, id_if(after, GIT_OBJECT_TREE)));
      TRY(compare(repository, old_folder.get(), new_folder.get(), folder + name + "/", changes));
    }
  }
  return {};
}

/// The part of a path that starts at `depth`, with its slash if it names a folder.
std::string_view segment(const File* file, size_t depth) {
  const std::string_view rest = std::string_view(file->path).substr(depth);
  const size_t slash = rest.find('/');
  return slash == std::string_view::npos ? rest : rest.substr(0, slash + 1);
}

/// Copies an object from memory to a file of its own, and syncs the file and its folder.
Result<> write_loose(git_odb_backend* staging, git_odb_backend* loose, const Id& id) {
  const git_oid oid = to_oid(id);
  void* bytes = nullptr;
  size_t size = 0;
  git_object_t type = GIT_OBJECT_INVALID;
  const int status = staging->read(&bytes, &size, &type, staging, &oid);
  // The repository had it already.
  if (status == GIT_ENOTFOUND) return {};
  TRY(check(status, "read an object"));
  auto written = check(loose->write(loose, &oid, bytes, size, type), "store an object");
  git_odb_backend_data_free(staging, bytes);
  return written;
}

}  // namespace

bool is_id(std::string_view text) {
  return text.size() == GIT_OID_SHA1_HEXSIZE && text.find_first_not_of("0123456789abcdef") == text.npos;
}

Result<Id> Repository::tree_of(const Id& commit) const {
  if (commit.empty()) return Id();
  if (commit != last_tree_.first) {
    const auto found = TRY(read_commit(handle_.get(), commit));
    last_tree_ = {commit, to_id(git_commit_tree_id(found.get()))};
  }
  return last_tree_.second;
}

std::optional<Path> find_repository(const Path& folder) {
  start_library();
  git_buf found = GIT_BUF_INIT;
  if (git_repository_discover(&found, folder.c_str(), 1, nullptr) < 0) return std::nullopt;
  const Path own = found.ptr;
  git_buf_dispose(&found);
  const std::string link = read_file(own / "commondir").value_or(std::nullopt).value_or(".");
  std::error_code error;
  const Path common = canonical(own / trim(link), error);
  return error ? std::nullopt : std::optional(common);
}

Result<Repository> Repository::open_or_create(const Path& folder) {
  start_library();
  std::error_code ignored;
  if (!exists(folder / ".git/HEAD", ignored) && !is_regular_file(folder / ".git", ignored)) TRY(create(folder));
  return open(folder);
}

Result<Repository> Repository::open(const Path& folder) {
  auto opened = open_handle(folder);
  if (!opened)
    return with_hint(
        opened.error(),
        msg("git.check_repository", "The repository must belong to this user, and use SHA-1 and references in files."));
  Repository repository;
  repository.handle_ = *std::move(opened);
  const auto objects = TRY(objects_of(repository.handle_.get()));
  TRY(check(git_mempack_new(&repository.staging_), "open its objects"));
  TRY(check(git_odb_add_backend(objects.get(), repository.staging_, 1'000), "open its objects"));
  // libgit2 gets an empty index. Otherwise it would read the whole real index to look up one attribute, and never read
  // it again.
  const auto empty_index = TRY(make("read its index", git_index_free, git_index_new));
  TRY(check(git_repository_set_index(repository.handle_.get(), empty_index.get()), "read its index"));
  return repository;
}

Path Repository::own_folder() const { return git_repository_path(handle_.get()); }

Path Repository::common_folder() const { return git_repository_commondir(handle_.get()); }

Result<Head> Repository::head() const {
  const auto read = make("read HEAD", git_reference_free, git_reference_lookup, handle_.get(), "HEAD");
  if (!read) {
    return with_hint(
        read.error(),
        msg("git.check_head", "The file .git/HEAD should name your branch, in a line such as `ref: refs/heads/main`."));
  }
  const char* branch = git_reference_symbolic_target(read->get());
  if (branch == nullptr) return Head{.commit = to_id(git_reference_target(read->get()))};
  git_oid oid;
  const int status = git_reference_name_to_id(&oid, handle_.get(), branch);
  if (status == GIT_ENOTFOUND) return Head{.branch = branch};
  TRY(check(status, "read the branch"));
  return Head{branch, to_id(&oid)};
}

bool Repository::is_busy() const { return git_repository_state(handle_.get()) != GIT_REPOSITORY_STATE_NONE; }

bool Repository::ignores(const std::string& path) const {
  const auto matches = [this](const std::string& name) {
    int ignored = 0;
    return git_ignore_path_is_ignored(&ignored, handle_.get(), name.c_str()) == 0 && ignored != 0;
  };
  // Unlike Git, libgit2 lets a rule such as `!*.md` take a file back out of an ignored folder.
  for (size_t slash = path.find('/'); slash != path.npos; slash = path.find('/', slash + 1)) {
    if (matches(path.substr(0, slash + 1))) return true;
  }
  return matches(path);
}

Result<Commit> Repository::commit(const Id& id) const {
  const auto found = TRY(read_commit(handle_.get(), id));
  const std::vector<Id> parents = parents_of(found.get());
  return Commit{id,
                parents.empty() ? Id() : parents.front(),
                Instant(std::chrono::seconds(git_commit_time(found.get()))),
                git_commit_message(found.get()),
                {std::from_range, parents | std::views::drop(1)}};
}

Result<std::string> Repository::blob(const Id& id) const {
  if (id.empty()) return "";
  const git_oid oid = to_oid(id);
  const auto found = TRY(make("read a file", git_blob_free, git_blob_lookup, handle_.get(), &oid));
  return std::string(static_cast<const char*>(git_blob_rawcontent(found.get())), git_blob_rawsize(found.get()));
}

Result<Id> Repository::blob_at(const Id& commit, const std::string& path) const {
  return id_if(TRY(entry_at(handle_.get(), TRY(tree_of(commit)), path)).get(), GIT_OBJECT_BLOB);
}

Result<std::vector<Change>> Repository::changes(const Id& from, const Id& to) const {
  const auto before = TRY(read_tree(handle_.get(), TRY(tree_of(from))));
  const auto after = TRY(read_tree(handle_.get(), TRY(tree_of(to))));
  std::vector<Change> found;
  TRY(compare(handle_.get(), before.get(), after.get(), "", found));
  return found;
}

Result<std::map<std::string, Id>> Repository::references(const std::string& prefix) const {
  const std::string pattern = prefix + "*";
  const auto iterator = TRY(make("list branches", git_reference_iterator_free, git_reference_iterator_glob_new,
                                 handle_.get(), pattern.c_str()));
  std::map<std::string, Id> found;
  for (git_reference* next = nullptr; git_reference_next(&next, iterator.get()) == 0;) {
    const Owned<git_reference> reference(next, git_reference_free);
    if (const git_oid* target = git_reference_target(next)) {
      found.emplace(git_reference_name(next) + prefix.size(), to_id(target));
    }
  }
  return found;
}

Result<std::map<std::string, Id>> indexed_blobs(const Repository& repository, std::span<const std::string> paths) {
  const Path file = repository.own_folder() / "index";
  const auto index = TRY(make("read its index", git_index_free, git_index_open, file.c_str()));
  std::map<std::string, Id> blobs;
  for (const std::string& path : paths) {
    const git_index_entry* entry = git_index_get_bypath(index.get(), path.c_str(), 0);
    blobs[path] = entry != nullptr ? to_id(&entry->id) : Id();
  }
  return blobs;
}

Id find_commit(const Repository& repository, const std::string& digits) {
  if (digits.size() > GIT_OID_SHA1_HEXSIZE) return {};
  const auto opened = open_handle(repository.own_folder());
  if (!opened) return {};
  const git_oid start = to_oid(digits);
  const auto commit =
      make("read a commit", git_commit_free, git_commit_lookup_prefix, opened->get(), &start, digits.size());
  return commit ? to_id(git_commit_id(commit->get())) : Id();
}

Id blob_id(std::string_view bytes) {
  start_library();
  git_oid oid{};
  git_odb_hash(&oid, bytes.data(), bytes.size(), GIT_OBJECT_BLOB);
  return to_id(&oid);
}

std::string diff_hunks(std::string_view before, std::string_view after) {
  start_library();
  git_diff_options options = GIT_DIFF_OPTIONS_INIT;
  options.flags = GIT_DIFF_FORCE_TEXT;
  const auto on_hunk = [](const git_diff_delta*, const git_diff_hunk* hunk, void* text) {
    *static_cast<std::string*>(text) +=
        fmt("@@ -{},{} +{},{} @@\n", hunk->old_start, hunk->old_lines, hunk->new_start, hunk->new_lines);
    return 0;
  };
  const auto on_line = [](const git_diff_delta*, const git_diff_hunk*, const git_diff_line* line, void* text) {
    static_cast<std::string*>(text)->append(1, line->origin).append(line->content, line->content_len);
    return 0;
  };
  std::string text;
  git_diff_buffers(before.data(), before.size(), nullptr, after.data(), after.size(), nullptr, &options, nullptr,
                   nullptr, on_hunk, on_line, &text);
  return text;
}

Result<std::string> Repository::as_stored(const std::string& path, std::string_view bytes) const {
  const char* driver = nullptr;
  TRY(check(git_attr_get(&driver, handle_.get(), 0, path.c_str(), "filter"), "read its attributes"));
  // Skipping a filter such as git-crypt would commit the file unencrypted.
  if (git_attr_value(driver) == GIT_ATTR_VALUE_STRING) {
    return fail(Code::storage_failed,
                msg("git.has_filter", "The file is set to use the Git filter `{}`, which Memoor cannot run.", driver),
                msg("git.remove_filter",
                    "Take the filter off this path in .gitattributes, or edit and commit the file by hand."));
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
  auto sorted = std::ranges::to<std::vector>(files | std::views::transform([](const File& file) { return &file; }));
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
  git_odb_backend* opened = nullptr;
  TRY(check(git_odb_backend_loose(&opened, folder.c_str(), -1, 1, 0, 0), "open its objects"));
  const Owned<git_odb_backend> loose(opened, [](git_odb_backend* backend) { backend->free(backend); });
  // libgit2 does not sync the name of a folder that is new. These are made first, so that one sync covers them all.
  for (const Id& id : staged_) {
    std::error_code error;
    if (create_directory(folder / id.substr(0, 2), error); error) return file_error("create", folder, error);
  }
  std::atomic<size_t> next = 0;
  const auto write_some = [&]() -> Result<> {
    for (size_t at = next++; at < staged_.size(); at = next++) TRY(write_loose(staging_, loose.get(), staged_[at]));
    return {};
  };
  std::vector<std::future<Result<>>> writers(std::min(kWriterThreads, staged_.size()));
  for (auto& writer : writers) writer = std::async(std::launch::async, write_some);
  TRY(sync_path(folder));
  for (auto& writer : writers) TRY(writer.get());
  return {};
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

}  // namespace memoor::git
