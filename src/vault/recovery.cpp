// Finishing the write that a crash, a power cut or a failing disk interrupted.

#include "git/damage.hpp"
#include "git/litter.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "vault/store.hpp"

namespace memoor::vault {
namespace {

namespace fs = std::filesystem;

/// For each file that Memoor's commits after `settled` changed, every blob that they replaced.
Result<std::map<std::string, std::set<git::Id>>> replaced_since(const git::Repository& repository,
                                                                const git::Id& settled, git::Id at) {
  std::map<std::string, std::set<git::Id>> replaced;
  const std::string last_move = TRY(read_file(git::scratch_in(repository.own_folder()) / "moved")).value_or("");
  while (!at.empty() && at != settled) {
    git::Commit commit = TRY(repository.commit(at));
    // `stage_move` went there in one step, whoever made the commits between.
    const bool was_moved_to = last_move == fmt("{} {}", settled, at) && repository.commit(settled);
    if (was_moved_to) commit.parent = settled;
    if (was_moved_to || commit.message.contains(fmt("\n{}", kTrailerPrefix))) {
      for (git::Change& change : TRY(repository.changes(commit.parent, at))) {
        replaced[change.path].insert(std::move(change.before));
      }
    }
    at = commit.parent;
  }
  // If the history no longer leads there, the user has taken the branch in hand since.
  if (at != settled) replaced.clear();
  return replaced;
}

}  // namespace

Result<> Store::clear_scratch() const {
  sweep(scratch_, [](const std::string& name) { return name.starts_with(".memoor-") || name.starts_with("index"); });
  return release_replaced(work_tree());
}

Result<> Store::recover() {
  const auto settled = TRY(lock_.inherit());
  if (!settled) return lock_.remove_marker();
  TRY(clear_scratch());
  const git::Head head = TRY(repository_->head());
  std::error_code ignored;
  if (lock_.is_held()) remove_other_locks(repository_->common_folder());
  // Git has been used since, which it could not have been with the lock in place.
  if (!lock_.is_held() && (repository_->is_busy() || head.branch.empty())) return lock_.remove_marker();
  const bool may_index = lock_.take(*settled).has_value();

  const Path index = repository_->own_folder() / "index";
  if (may_index && file_size(index, ignored) == 0) {
    fs::remove(index, ignored);
    for (git::Change& file : TRY(git::empty_if_damaged(repository_->changes({}, head.commit))))
      unindexed_[file.path] = {file.after};
  }
  // A file that a damaged history cannot give stays as it is.
  for (const auto& [path, older] : TRY(git::empty_if_damaged(replaced_since(*repository_, *settled, head.commit)))) {
    if (!check_route(folder_, path)) continue;
    const auto text =
        repository_->blob_at(head.commit, path).and_then([&](const auto& id) { return repository_->blob(id); });
    if (!text && git::is_damage(text.error())) continue;
    const git::Id wanted = TRY(repository_->blob_at(head.commit, path));
    const auto found = TRY(read_file(folder_ / path));
    // Anything else is either right already or an edit that the user has made since.
    const bool lags = !found || found->find_first_not_of('\0') == std::string::npos ||
                      older.contains(git::blob_id(*found)) ||
                      older.contains(git::blob_id(repository_->as_stored(path, *found).value_or("")));
    if (lags) {
      std::optional<std::string> bytes;
      if (!wanted.empty()) bytes = TRY(text);
      // A save that comes now is such an edit too.
      const auto put = replace_file(work_tree(), path, found, bytes);
      if (!put && !is_refusal(put.error())) TRY(put);
    }
    if (may_index) unindexed_[path] = {wanted};
    unsynced_.insert(path);
  }
  log(LogLevel::info, "A write was interrupted. The vault's files now match its last commit again.");
  return settle();
}

}  // namespace memoor::vault
