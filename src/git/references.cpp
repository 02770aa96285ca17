// Moves and removes references.

#include <git2/sys/refdb_backend.h>
#include <git2/sys/refs.h>

#include <fstream>

#include "git/libgit2.hpp"
#include "support/text.hpp"

namespace memoor::git {
namespace {

Result<> check_move(int status, const std::string& name) {
  if (status == GIT_EMODIFIED || status == GIT_EEXISTS) {
    return fail(Code::revision_conflict, msg("git.branch_moved", "Another program moved the branch during the write."),
                msg("common.try_again", "Try again."));
  }
  if (status == GIT_ELOCKED) {
    return fail(
        Code::unavailable, msg("git.reference_locked", "Another program holds .git/{}.lock in the vault.", name),
        msg("git.delete_lock", "If no Git program is running in the vault, one has crashed: delete that file."));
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

/// Adds a line to a reflog that exists. As in Git, it is not synced.
void append_to_reflog(const Path& file, const Id& from, const Id& to) {
  if (std::error_code ignored; !exists(file, ignored)) return;
  std::ofstream(file, std::ios::app) << fmt("{} {} Memoor <{}> {} +0000\tmemoor\n", from, to, kCommitEmail,
                                            now().time_since_epoch().count());
}

/// Does what `set_reference` does for the checked-out branch, without the four syncs that libgit2 spends on reflogs.
Result<> advance_branch(const Repository& repository, const std::string& name, const Id& from, const Id& to) {
  const auto free_backend = [](git_refdb_backend* backend) { backend->free(backend); };
  const auto files = TRY(make("move a branch", +free_backend, git_refdb_backend_fs, repository.handle()));
  void* lock = nullptr;
  TRY(check_move(files->lock(&lock, files.get(), name.c_str()), name));
  git_oid found{};
  const int status = git_reference_name_to_id(&found, repository.handle(), name.c_str());
  if (status < 0 || to_id(&found) != from) {
    auto failure = check_move(status < 0 ? status : GIT_EMODIFIED, name);
    files->unlock(files.get(), lock, 0, 0, nullptr, nullptr, nullptr);
    return failure;
  }
  append_to_reflog(repository.common_folder() / "logs" / name, from, to);
  append_to_reflog(repository.own_folder() / "logs/HEAD", from, to);
  const git_oid wanted = to_oid(to);
  const Owned<git_reference> moved(git_reference__alloc(name.c_str(), &wanted, nullptr), git_reference_free);
  return check_move(files->unlock(files.get(), lock, 1, 0, moved.get(), nullptr, nullptr), name);
}

}  // namespace

Result<> Repository::move_reference(const std::string& name, const Id& from, const Id& to) {
  std::error_code ignored;
  if (!from.empty() && !to.empty()) {
    const bool is_usual = exists(common_folder() / "logs" / name, ignored) && TRY(head()).branch == name;
    TRY(is_usual ? advance_branch(*this, name, from, to) : set_reference(handle_.get(), name, from, to));
    return flush_drive_cache(common_folder());
  }
  TRY(to.empty() ? remove_reference(handle_.get(), name, from) : set_reference(handle_.get(), name, from, to));
  // libgit2 syncs neither a removal nor the folders that it makes for a new name.
  for (Path folder = Path(name).parent_path(); !folder.empty(); folder = folder.parent_path()) {
    if (exists(common_folder() / folder, ignored)) TRY(sync_path(common_folder() / folder));
  }
  return {};
}

}  // namespace memoor::git
