#include "git/rewritable.hpp"

#include <thread>

#include "git/libgit2.hpp"
#include "git/litter.hpp"
#include "git/program.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace memoor::git {
namespace {

std::unexpected<Error> cannot_rewrite(std::string_view cause, std::string hint) {
  return fail(Code::unavailable, fmt("The history cannot be rewritten now: {}.", cause), std::move(hint));
}

bool leads_to_a_commit(const Repository& repository, const Id& id) {
  const git_oid oid = to_oid(id);
  const auto peel = [](const Owned<git_object>& object) {
    return make("read an object", git_object_free, git_object_peel, object.get(), GIT_OBJECT_COMMIT);
  };
  return make("read an object", git_object_free, git_object_lookup, repository.handle(), &oid, GIT_OBJECT_ANY)
      .and_then(peel)
      .has_value();
}

/// A pack that a fetch is still bringing in has a `.keep` file, and no clean-up touches it.
std::optional<Path> first_lock(const Path& git_folder) {
  std::error_code error;
  for (const char* name : {"index.lock", "HEAD.lock", "packed-refs.lock"}) {
    if (exists(git_folder / name, error)) return git_folder / name;
  }
  for (const auto& [folder, ending] : {std::pair("refs", ".lock"), {"objects/pack", ".keep"}}) {
    for (std::filesystem::recursive_directory_iterator at(git_folder / folder, error), end; !error && at != end;
         at.increment(error)) {
      if (at->path().extension() == ending) return at->path();
    }
  }
  return std::nullopt;
}

}  // namespace

Result<> check_rewritable(const Repository& repository) {
  std::error_code ignored;
  if (repository.is_busy() || TRY(repository.head()).branch.empty()) {
    return cannot_rewrite("a merge or rebase is under way, or no branch is checked out",
                          "Finish it with Git, and try again.");
  }
  if (!TRY(repository.references("refs/stash")).empty()) {
    return cannot_rewrite("the vault has stashed changes, which would be lost",
                          "Run `git stash pop` until none is left.");
  }
  if (std::filesystem::directory_iterator(repository.common_folder() / "worktrees", ignored) !=
      std::filesystem::directory_iterator()) {
    return cannot_rewrite("the repository has linked work trees", "Remove them with `git worktree remove`.");
  }
  if (git_repository_is_shallow(repository.handle()) == 1) {
    return cannot_rewrite("it is a shallow clone", "Run `git fetch --unshallow`.");
  }
  for (const auto& [name, target] : TRY(repository.references(""))) {
    if (leads_to_a_commit(repository, target)) continue;
    return cannot_rewrite(fmt("the reference {} leads to no commit", quote(name)),
                          fmt("Remove it from {}, as with `git update-ref -d`.", repository.common_folder().string()));
  }
  return {};
}

Result<> check_connected(const Path& folder) {
  const Transcript said =
      TRY(try_program(folder, {.arguments = {"rev-list", "--quiet", "--objects", "--all", "--indexed-objects"},
                               .variables = {{"GIT_REF_PARANOIA", "1"}},
                               .limit = std::chrono::hours(1)}));
  if (said.status == 0) return {};
  return cannot_rewrite(
      fmt("Git says \"{}\"", truncate(split(trim(said.complaints), '\n').back(), 300)),
      fmt("If that names a stray file in {}, such as a sync tool's copy, move it away. Otherwise run `git fsck` there.",
          (folder / ".git").string()));
}

Result<> await_locks(const Repository& repository) {
  // Only a sync moves these, so a lock there is that of one that was killed.
  vault::sweep(repository.common_folder() / "refs/remotes/memoor", vault::is_lock_name);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  while (const auto lock = first_lock(repository.common_folder())) {
    if (std::chrono::steady_clock::now() > deadline) {
      return cannot_rewrite(fmt("another program holds {}", lock->string()),
                            "Let it finish. If no Git program is running there, one has crashed: delete that file.");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return {};
}

}  // namespace memoor::git
