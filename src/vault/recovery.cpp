#include "vault/recovery.hpp"

#include <set>

#include "git/damage.hpp"
#include "support/format.hpp"
#include "vault/commit_metadata.hpp"

namespace memoor::vault {
namespace {

Path checkout_file(const Path& scratch) { return scratch / "moved"; }

/// For each file that Memoor's commits after `settled` have changed, every blob that those commits replaced.
Result<std::map<std::string, std::set<git::Id>>> replaced_since(const git::Repository& repository,
                                                                const git::Id& settled, git::Id at,
                                                                const Path& scratch) {
  std::map<std::string, std::set<git::Id>> replaced;
  const std::string last_checkout = TRY(read_file(checkout_file(scratch))).value_or("");
  while (!at.empty() && at != settled) {
    git::Commit commit = TRY(repository.commit(at));
    // A checkout went there in one step, so it does not matter who made the commits in between.
    const bool was_checked_out = last_checkout == fmt("{} {}", settled, at) && repository.commit(settled);
    if (was_checked_out) commit.parent = settled;
    if (was_checked_out || commit.message.contains(fmt("\n{}", kTrailerPrefix))) {
      for (git::Change& change : TRY(repository.changes(commit.parent, at))) {
        replaced[change.path].insert(std::move(change.before));
      }
    }
    at = commit.parent;
  }
  // If `settled` is no longer an ancestor, the user has rewritten the branch since, and the files are left alone.
  if (at != settled) replaced.clear();
  return replaced;
}

}  // namespace

Result<> record_checkout(const Path& scratch, const git::Id& from, const git::Id& to) {
  return write_file(checkout_file(scratch), fmt("{} {}", from, to));
}

Result<> restore_files(const git::Repository& repository, const git::WorkTree& tree, Disk& disk, const git::Id& settled,
                       const git::Id& head, const std::function<void(const std::string&, const git::Id&)>& on_file) {
  // A file stays as it is if damage keeps its text from being read from the history.
  for (const auto& [path, older] :
       TRY(git::empty_if_damaged(replaced_since(repository, settled, head, tree.scratch)))) {
    if (!git::check_route(tree.top, path)) continue;
    const auto text = repository.blob_at(head, path).and_then([&](const auto& id) { return repository.blob(id); });
    if (!text && git::is_damage(text.error())) continue;
    const git::Id wanted = TRY(repository.blob_at(head, path));
    const auto found = TRY(read_file(tree.top / path));
    // A power cut can leave a file empty or full of zeros. Any other text is already right, or is an edit by the user.
    const bool is_outdated = !found || found->find_first_not_of('\0') == std::string::npos ||
                             older.contains(git::blob_id(*found)) ||
                             older.contains(git::blob_id(repository.as_stored(path, *found).value_or("")));
    if (is_outdated) {
      git::Bytes bytes;
      if (!wanted.empty()) bytes = TRY(text);
      // A save that is made at this very moment is kept too.
      const auto written = disk.replace_file(tree, path, found, bytes, Sync::no);
      if (!written && !git::is_refusal(written.error())) TRY(written);
    }
    on_file(path, wanted);
  }
  return {};
}

}  // namespace memoor::vault
