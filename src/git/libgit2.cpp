#include "git/libgit2.hpp"

#include <git2/sys/commit.h>
#include <git2/sys/errors.h>
#include <git2/sys/odb_backend.h>
#include <zlib.h>

#include <array>
#include <ranges>

#include "git/damage.hpp"
#include "support/text.hpp"

namespace memoor::git {
namespace {

/// Whether a zlib stream is sound as far as it goes, but lacks its end.
bool is_cut_short(std::string bytes) {
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(bytes.data()), .avail_in = static_cast<uInt>(bytes.size())};
  std::array<Bytef, 16'384> discarded;
  int status = inflateInit(&stream);
  while (status == Z_OK) {
    stream.next_out = discarded.data();
    stream.avail_out = discarded.size();
    status = inflate(&stream, Z_NO_FLUSH);
  }
  inflateEnd(&stream);
  return status == Z_BUF_ERROR;
}

/// libgit2 1.9 waits for ever for the rest of a truncated loose object. This back end holds no objects, and fails such
/// a read before it starts.
struct TruncationGuard : git_odb_backend {
  Path objects;

  static int check_read(void** /*data*/, size_t* /*size*/, git_object_t* /*type*/, git_odb_backend* self,
                        const git_oid* oid) {
    const Id id = to_id(oid);
    auto bytes = read_file(static_cast<TruncationGuard*>(self)->objects / id.substr(0, 2) / id.substr(2));
    if (!bytes || !*bytes || !is_cut_short(**std::move(bytes))) return GIT_ENOTFOUND;
    git_error_set_str(GIT_ERROR_ZLIB, fmt("the object {} is cut short", id).c_str());
    return GIT_ERROR;
  }
};

}  // namespace

void start_library() {
  [[maybe_unused]] static const bool started = [] {
    git_libgit2_init();
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_OBJECT_CREATION, 0);
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, size_t{64} << 10);
    git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, ssize_t{1} << 20);
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, size_t{1} << 20);
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, size_t{4} << 20);
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_FILE_LIMIT, size_t{64});
    git_libgit2_opts(GIT_OPT_SET_ODB_PACKED_PRIORITY, kPackedPriority);
    return true;
  }();
}

Result<> check(int status, std::string_view action) {
  if (status >= 0) return {};
  const std::string_view cause = git_error_last()->message;
  if (cause.contains("mandatory extension")) {
    return fail(Code::storage_failed,
                msg("git.split_index", "Git's index in the vault is split or sparse, which Memoor cannot read."),
                msg("git.join_index",
                    "Run `git config core.splitIndex false; git update-index --no-split-index` there, or "
                    "`git sparse-checkout disable`."));
  }
  const int kind = git_error_last()->klass;
  const bool is_lost = status == GIT_EMISMATCH || (kind == GIT_ERROR_ODB && status == GIT_ENOTFOUND);
  const bool is_corrupt = action.starts_with("read") && status != GIT_ENOTFOUND && status != GIT_EAMBIGUOUS &&
                          (kind == GIT_ERROR_ODB || kind == GIT_ERROR_ZLIB || kind == GIT_ERROR_OBJECT);
  if (is_lost || is_corrupt) {
    return std::unexpected(
        Error{.code = Code::storage_failed,
              .message = msg("git.damaged", "The history is damaged, so Git could not {}: {}.", action, cause),
              .hint = kRepairAdvice,
              .cause = Cause::damaged_repository});
  }
  return fail(
      Code::storage_failed, msg("git.failed", "Git could not {}: {}.", action, cause),
      msg("git.check_disk",
          "Check that the disk has space and that this user may write to the vault, and run `git fsck` there."));
}

git_oid to_oid(const Id& id) {
  git_oid oid{};
  if (!id.empty()) git_oid_fromstrp(&oid, id.c_str());
  return oid;
}

Id to_id(const git_oid* oid) {
  Id id(GIT_OID_SHA1_HEXSIZE, '0');
  git_oid_fmt(id.data(), oid);
  return id;
}

Result<Owned<git_object>> read_object(git_repository* repository, const Id& id) {
  const git_oid oid = to_oid(id);
  return make("read an object", git_object_free, git_object_lookup, repository, &oid, GIT_OBJECT_ANY);
}

Result<Owned<git_commit>> read_commit(git_repository* repository, const Id& id) {
  const git_oid oid = to_oid(id);
  return make("read a commit", git_commit_free, git_commit_lookup, repository, &oid);
}

std::vector<Id> parents_of(const git_commit* commit) {
  std::vector<Id> parents(git_commit_parentcount(commit));
  for (unsigned at = 0; Id& parent : parents) parent = to_id(git_commit_parent_id(commit, at++));
  return parents;
}

Result<Owned<git_tree>> read_tree(git_repository* repository, const Id& tree) {
  if (tree.empty()) return Owned<git_tree>(nullptr, git_tree_free);
  const git_oid oid = to_oid(tree);
  return make("read a tree", git_tree_free, git_tree_lookup, repository, &oid);
}

Result<Owned<git_tree_entry>> entry_at(git_repository* repository, const Id& tree, const std::string& path) {
  const auto top = TRY(read_tree(repository, tree));
  git_tree_entry* entry = nullptr;
  const int status = top ? git_tree_entry_bypath(&entry, top.get(), path.c_str()) : GIT_ENOTFOUND;
  if (status != GIT_ENOTFOUND) TRY(check(status, "read a tree"));
  return Owned<git_tree_entry>(entry, git_tree_entry_free);
}

Result<Owned<git_repository>> open_handle(const Path& folder) {
  start_library();
  auto handle = TRY(make(fmt("open {}", folder.string()), git_repository_free, git_repository_open_ext, folder.c_str(),
                         GIT_REPOSITORY_OPEN_NO_SEARCH, nullptr));
  const auto objects = TRY(objects_of(handle.get()));
  auto guard = std::make_unique<TruncationGuard>();
  git_odb_init_backend(guard.get(), GIT_ODB_BACKEND_VERSION);
  guard->objects = Path(git_repository_commondir(handle.get())) / "objects";
  guard->read = TruncationGuard::check_read;
  // A list of all objects asks every back end.
  guard->foreach = [](git_odb_backend*, git_odb_foreach_cb, void*) { return 0; };
  guard->free = [](git_odb_backend* self) { delete static_cast<TruncationGuard*>(self); };
  TRY(check(git_odb_add_backend(objects.get(), guard.get(), kGuardPriority), "open its objects"));
  std::ignore = guard.release();
  return handle;
}

Result<Id> copy_tree(git_repository* repository, const git_tree* tree, std::span<const TreeEdit> edits) {
  const auto builder = TRY(make("build a tree", git_treebuilder_free, git_treebuilder_new, repository, tree));
  for (const auto& [entry, name, id] : edits) {
    TRY(check(git_treebuilder_remove(builder.get(), git_tree_entry_name(entry)), "build a tree"));
    if (id.empty()) continue;
    const git_oid oid = to_oid(id);
    TRY(check(git_treebuilder_insert(nullptr, builder.get(), name.c_str(), &oid, git_tree_entry_filemode(entry)),
              "build a tree"));
  }
  if (git_treebuilder_entrycount(builder.get()) == 0) return Id();
  git_oid made;
  TRY(check(git_treebuilder_write(&made, builder.get()), "store a tree"));
  return to_id(&made);
}

Result<Id> copy_commit(git_repository* repository, const git_commit* commit, const Id& tree,
                       std::span<const Id> parents, const char* message) {
  git_oid root = to_oid(tree), made;
  if (tree.empty()) {
    const auto empty = TRY(make("build a tree", git_treebuilder_free, git_treebuilder_new, repository, nullptr));
    TRY(check(git_treebuilder_write(&root, empty.get()), "store a tree"));
  }
  const auto oids = std::ranges::to<std::vector>(parents | std::views::transform(to_oid));
  auto pointers = std::ranges::to<std::vector>(oids | std::views::transform([](const git_oid& oid) { return &oid; }));
  TRY(check(
      git_commit_create_from_ids(&made, repository, nullptr, git_commit_author(commit), git_commit_committer(commit),
                                 git_commit_message_encoding(commit), message, &root, pointers.size(), pointers.data()),
      "store a commit"));
  return to_id(&made);
}

Result<Id> copy_tag(git_repository* repository, const git_tag* tag, const Id& target, const std::string& message) {
  const auto object = TRY(read_object(repository, target));
  git_oid made;
  TRY(check(git_tag_annotation_create(&made, repository, git_tag_name(tag), object.get(), git_tag_tagger(tag),
                                      message.c_str()),
            "store a tag"));
  return to_id(&made);
}

}  // namespace memoor::git
