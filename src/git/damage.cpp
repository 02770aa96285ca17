#include "git/damage.hpp"

#include "git/libgit2.hpp"
#include "git/program.hpp"
#include "git/work_tree.hpp"
#include "support/crypto.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace memoor::git {
namespace {

/// Whether Git can reach every object from HEAD and the references. A file in `refs/` that holds no id is skipped.
Result<bool> can_walk(const Path& folder, ObjectCheck depth, const std::stop_token& stop) {
  const Repository repository = TRY(Repository::open(folder));
  std::string tips;
  if (const Id head = TRY(repository.head()).commit; !head.empty()) tips = head + "\n";
  for (const auto& [name, target] : TRY(repository.references("refs/"))) tips += target + "\n";
  // The commit graph is off because it would still list lost commits. Objects that a partial clone has not fetched are
  // not lost.
  const Invocation walk{
      .arguments = {"-c", "core.commitGraph=false", "rev-list", "--quiet", "--exclude-promisor-objects",
                    depth == ObjectCheck::content ? "--verify-objects" : "--objects", "--stdin"},
      .input = tips,
      .limit = std::chrono::hours(1),
      .stop = stop};
  return tips.empty() || TRY(try_program(folder, walk)).status == 0;
}

}  // namespace

Result<bool> is_damaged(const Path& folder, ObjectCheck depth, const std::stop_token& stop) {
  if (TRY(can_walk(folder, depth, stop))) return false;
  // A walk also fails if Git refuses the repository, or while the objects are being packed.
  TRY(run_program(folder, {.arguments = {"count-objects"}, .stop = stop}));
  return !TRY(can_walk(folder, depth, stop));
}

Result<> restore_emptied_branch(const Repository& repository) {
  if (repository.head()) return {};
  const auto head = make("read HEAD", git_reference_free, git_reference_lookup, repository.handle(), "HEAD");
  const char* branch = head ? git_reference_symbolic_target(head->get()) : nullptr;
  if (branch == nullptr) return {};
  const Path file = repository.common_folder() / branch;
  const auto bytes = TRY(read_file(file));
  if (!bytes || bytes->find_first_not_of('\0') != std::string::npos) return {};
  const auto reflog = TRY(make("read a reflog", git_reflog_free, git_reflog_read, repository.handle(), branch));
  const git_reflog_entry* newest = git_reflog_entry_byindex(reflog.get(), 0);
  if (newest == nullptr) {
    return fail(Code::storage_failed,
                msg("git.empty_branch_file", "The file {} is empty, and no reflog says what it held.", file.string()),
                msg("git.write_branch_file",
                    "Write the id of the branch's last commit into it. Another clone or `git fsck` can tell it."));
  }
  log(LogLevel::warning, "The file of the checked-out branch was empty, and has been restored from the reflog.");
  return write_file(file, to_id(git_reflog_entry_id_new(newest)) + "\n");
}

std::string objects_signature(const Path& git_folder) {
  std::string times;
  std::error_code ignored;
  for (const Path& folder : list_folder(git_folder / "objects")) {
    times += fmt("{} ", last_write_time(folder, ignored).time_since_epoch().count());
  }
  return sha256(times);
}

}  // namespace memoor::git
