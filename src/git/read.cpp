// Opening a repository and reading from it.

#include <git2/sys/mempack.h>
#include <git2/sys/repository.h>

#include "git/libgit2.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::git {
namespace {

Result<> create(const Path& folder) {
  git_repository_init_options options = GIT_REPOSITORY_INIT_OPTIONS_INIT;
  options.flags = GIT_REPOSITORY_INIT_MKPATH;
  options.initial_head = "main";
  TRY(make("create a repository", git_repository_free, git_repository_init_ext, folder.c_str(), &options));
  for (const char* name : {".git/HEAD", ".git/config", ".git/refs", ".git", ".", ".."}) TRY(sync_path(folder / name));
  return {};
}

/// For an error that a repair cannot mend. The result does not count as damage.
std::unexpected<Error> with_hint(const Error& error, std::string hint) {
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
    return with_hint(opened.error(), "The repository must belong to this user, and use SHA-1 and references in files.");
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
    return with_hint(read.error(),
                     "The file .git/HEAD should name your branch, in a line such as `ref: refs/heads/main`.");
  }
  const auto& reference = *read;
  const char* branch = git_reference_symbolic_target(reference.get());
  if (branch == nullptr) return Head{.commit = to_id(git_reference_target(reference.get()))};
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
  const git_oid* parent = git_commit_parent_id(found.get(), 0);
  Commit commit{id, parent ? to_id(parent) : Id(), Instant(std::chrono::seconds(git_commit_time(found.get()))),
                git_commit_message(found.get())};
  for (unsigned at = 1; at < git_commit_parentcount(found.get()); ++at) {
    commit.merged.push_back(to_id(git_commit_parent_id(found.get(), at)));
  }
  return commit;
}

Result<std::string> Repository::blob(const Id& id) const {
  if (id.empty()) return "";
  const git_oid oid = to_oid(id);
  const auto found = TRY(make("read a file", git_blob_free, git_blob_lookup, handle_.get(), &oid));
  return std::string(static_cast<const char*>(git_blob_rawcontent(found.get())), git_blob_rawsize(found.get()));
}

Result<Id> Repository::blob_at(const Id& commit, const std::string& path) const {
  const auto tree = TRY(read_tree(handle_.get(), TRY(tree_of(commit))));
  git_tree_entry* entry = nullptr;
  const int status = tree ? git_tree_entry_bypath(&entry, tree.get(), path.c_str()) : GIT_ENOTFOUND;
  const Owned<git_tree_entry> owned(entry, git_tree_entry_free);
  if (status != GIT_ENOTFOUND) TRY(check(status, "read a tree"));
  return id_if(entry, GIT_OBJECT_BLOB);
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

}  // namespace memoor::git
