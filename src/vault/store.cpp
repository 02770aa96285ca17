#include "vault/store.hpp"

#include <functional>

#include "git/damage.hpp"
#include "git/filters.hpp"
#include "git/program.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "vault/commit_metadata.hpp"
#include "vault/disk.hpp"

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

/// Records that the branch is about to jump to a commit made elsewhere. The commits alone would not show that Memoor
/// has to write their files.
Result<> record_checkout(const Path& scratch, const git::Id& from, const git::Id& to) {
  return write_file(checkout_file(scratch), fmt("{} {}", from, to));
}

/// Makes the files that Memoor changed between `settled` and `head` match `head`, unless the user has edited them
/// since. `on_file` gets the path of each such file, edited or not, and its blob in `head`.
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
                             older.contains(git::stored_id(repository, path, *found).value_or("unknown"));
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

/// Git rewrites its whole index for any change. So a large index is updated later, in `settle`, and the lock is kept
/// until then. The limit is lower during a burst of writes.
bool is_worth_indexing_now(const Path& index, size_t changes, bool in_burst) {
  std::error_code missing;
  const auto size = file_size(index, missing);
  return missing || size < (in_burst ? 100'000 : 3'000'000) + 20'000 * changes;
}

/// Identifies a file by its device and inode, which differ for a copy. 0 if there is no such file.
size_t identity_of(const Path& file) {
  const auto status = file_status(file);
  return status ? std::hash<std::string>{}(fmt("{} {}", status->device, status->inode)) | 1 : 0;
}

}  // namespace

Result<Store> Store::open(const Path& folder, Disk& disk) {
  Store store;
  store.disk_ = &disk;
  store.folder_ = folder;
  TRY(make_folders(folder));
  store.scratch_ = git::scratch_in(TRY(git::Repository::open_or_create(folder)).own_folder());
  TRY(store.reopen());
  return store;
}

Result<> Store::reopen() {
  // A folder that has been away may now be another one, so it is detached until its lock has been taken again.
  if (!is_attached()) {
    shared_->identity = 0;
    ownership_ = Descriptor();
  }
  repository_ = std::make_shared<git::Repository>(TRY(git::Repository::open(folder_)));
  TRY(make_folders(scratch_));
  if (!ownership_) ownership_ = TRY(try_lock_file(scratch_ / "owner")).value_or(Descriptor());
  if (!ownership_) {
    return fail(Code::already_exists,
                msg("vault.in_use", "Another Memoor process owns the vault {}.", folder_.string()),
                msg("vault.stop_other", "Stop it, or use it with `--url`."));
  }
  TRY(git::wait_for_gc(repository_->own_folder()));
  TRY(git::restore_emptied_branch(*repository_));
  TRY(clear_scratch());
  std::error_code ignored;
  remove_all(git::remote_copy_in(repository_->own_folder()), ignored);
  // `begin` finds any unsettled write again through the marker.
  lock_ = git::IndexLock(repository_->own_folder());
  unindexed_.clear();
  unsynced_.clear();
  shared_->identity = identity_of(scratch_ / "owner");
  return begin();
}

bool Store::is_attached() const {
  const size_t identity = shared_->identity;
  return identity != 0 && identity == identity_of(scratch_ / "owner");
}

Result<git::Head> Store::saved_head(const git::Repository& handle) const {
  const Lock lock(shared_->moving);
  return handle.head();
}

Result<> Store::begin() {
  repository_->drop_staged();
  if (!lock_.is_marked()) TRY(lock_.forget_if_failed(recover()));
  files_ = StagedFiles(work_tree(), *disk_);
  references_.clear();
  head_ = TRY(repository_->head());
  tip_ = head_.commit;
  return {};
}

Result<bool> Store::is_committed(const std::string& path) {
  const auto bytes = TRY(read(path));
  const git::Id committed = TRY(repository_->blob_at(tip_, path));
  if (!bytes) return committed.empty();
  return git::blob_id(*bytes) == committed || git::blob_id(TRY(repository_->as_stored(path, *bytes))) == committed;
}

Result<std::vector<git::File>> Store::as_stored(std::span<const git::File> files) const {
  std::vector<git::File> stored(files.begin(), files.end());
  for (git::File& file : stored) {
    if (file.bytes) file.bytes = TRY(repository_->as_stored(file.path, *file.bytes));
  }
  return stored;
}

Result<git::Id> Store::stage(std::span<const git::File> files, const std::string& author, const std::string& message) {
  for (const git::File& file : files) TRY(read(file.path));
  const auto stored = TRY(as_stored(files));
  tip_ = TRY(repository_->stage_commit(tip_, stored, author, message));
  for (size_t at = 0; at < files.size(); ++at) {
    files_.stage(files[at].path, {files[at].bytes, stored[at].bytes.transform(git::blob_id).value_or("")});
  }
  return tip_;
}

Result<git::Id> Store::stage_on_reference(const std::string& reference, const git::Id& parent,
                                          std::span<const git::File> files, const std::string& author,
                                          const std::string& message) {
  const auto stored = TRY(as_stored(files));
  return references_[reference] = TRY(repository_->stage_commit(parent, stored, author, message));
}

Result<> Store::stage_reference(const std::string& reference, const git::Id& commit) {
  references_[reference] = commit;
  // It may still be there, if its removal was interrupted or is only staged.
  if (TRY(repository_->references(reference))[""] == commit) references_.erase(reference);
  return {};
}

Result<> Store::stage_checkout(const git::Id& commit, const PrivacyTest& is_private) {
  for (const git::Change& change : TRY(repository_->changes(tip_, commit))) {
    TRY(files_.stage_change(*repository_, change, is_private));
  }
  TRY(record_checkout(scratch_, tip_, commit));
  tip_ = commit;
  return {};
}

Result<> Store::check_unchanged() {
  if (repository_->is_busy() || head_.branch.empty()) {
    return fail(
        Code::unavailable,
        head_.branch.empty()
            ? msg("vault.no_branch", "The vault has no branch checked out, so nothing was written.")
            : msg("vault.merge_under_way", "A merge or rebase is under way in the vault, so nothing was written."),
        msg("git.finish_merge", "Finish or abort it with Git, be on a branch, and try again."));
  }
  const git::Head head = TRY(repository_->head());
  if (head.branch != head_.branch || head.commit != head_.commit) return git::changed_meanwhile();
  return files_.merge_saves();
}

Result<> Store::write_files(std::vector<std::string>& replaced) {
  for (const auto& [path, staged] : files_.all()) {
    unsynced_.insert(path);
    if (files_.needs_writing(path)) {
      const auto done = files_.write(path);
      if (done || !git::is_refusal(done.error())) replaced.push_back(path);
      TRY(done);
    }
    unindexed_[path] = {staged.blob, files_.signature_if_committed(path)};
  }
  const auto time = std::chrono::steady_clock::now();
  const bool in_burst = time - std::exchange(last_written_, time) < std::chrono::milliseconds(500);
  return is_worth_indexing_now(index_file(), files_.all().size(), in_burst) ? write_index() : Result<>();
}

Result<Store::Signatures> Store::move_branch_and_files() {
  if (tip_ == head_.commit) return {};
  const Lock lock(shared_->moving);
  TRY(disk_->move_reference(*repository_, head_.branch, head_.commit, tip_));
  const auto unindexed_before = unindexed_;
  std::vector<std::string> replaced;
  const auto wrote = write_files(replaced);
  auto written = wrote.and_then([&] { return files_.read_back(); });
  if (written) return written;

  // The branch goes back last, so that a crash here leaves a write that `recover` can complete.
  for (const std::string& path : replaced) {
    if (const auto reverted = files_.revert(path); !reverted && !git::is_refusal(reverted.error())) TRY(reverted);
  }
  const bool is_indexed = wrote && unindexed_.empty();
  unindexed_ = unindexed_before;
  if (is_indexed) {
    for (const auto& [path, staged] : files_.all()) unindexed_[path] = {TRY(repository_->blob_at(head_.commit, path))};
    TRY(write_index());
  }
  TRY(disk_->move_reference(*repository_, head_.branch, tip_, head_.commit));
  return written;
}

Result<Store::Signatures> Store::publish(RecentWrites& recent_writes) {
  if (tip_ == head_.commit && references_.empty()) return {};
  TRY(lock_.take(head_.commit));
  TRY(check_unchanged());
  TRY(disk_->store_objects(*repository_));
  for (const auto& [path, staged] : files_.all()) recent_writes.add(folder_ / path);
  auto written = move_branch_and_files();
  if (!written) TRY(lock_.forget_if_failed(std::unexpected(written.error())));
  for (const auto& [name, commit] : references_) {
    if (!commit.empty()) TRY(lock_.forget_if_failed(disk_->move_reference(*repository_, name, {}, commit)));
  }
  // A leftover reference does no harm, so the group counts as saved whatever fails from here on.
  const auto warn = [](const Result<>& result) {
    if (!result) log(LogLevel::warning, "Could not tidy up in the vault's .git folder after a write.");
  };
  for (const auto& [name, commit] : references_) {
    if (commit.empty()) warn(lock_.forget_if_failed(disk_->move_reference(*repository_, name, {}, {})));
  }
  if (unindexed_.empty()) warn(lock_.release());
  return written;
}

Result<> Store::write_index() {
  if (unindexed_.empty()) return {};
  std::map<std::string, git::IndexEntry> entries;
  for (const auto& [path, file] : unindexed_) {
    entries[path] = {file.blob, file.signature != 0 && file.signature == git::state_of(folder_ / path).signature};
  }
  TRY(disk_->update_index(index_file(), folder_, entries));
  unindexed_.clear();
  return {};
}

Result<> Store::settle() {
  // The path now leads to another folder or to none, which must not be changed.
  if (!is_attached()) return {};
  TRY(git::release_replaced(work_tree()));
  if (is_settled()) return {};
  TRY(write_index());
  TRY(lock_.release());
  if (!unsynced_.empty()) {
    for (const std::string& path : unsynced_) {
      // A committed file is also gone for a moment while another Git program replaces it.
      if (repository_->blob_at(tip_, path) == git::Id()) git::remove_empty_folders(folder_, path);
    }
    TRY(disk_->sync_files(folder_, unsynced_));
    if (std::error_code ignored; exists(index_file(), ignored)) TRY(disk_->sync_path(index_file()));
    TRY(disk_->sync_path(repository_->own_folder()));
  }
  unsynced_.clear();
  return lock_.remove_marker();
}

Result<> Store::clear_scratch() const {
  git::remove_files_if(
      scratch_, [](const std::string& name) { return name.starts_with(".memoor-") || name.starts_with("index"); });
  return git::release_replaced(work_tree());
}

Result<> Store::recover() {
  const auto settled = TRY(lock_.inherit());
  if (!settled) return lock_.remove_marker();
  TRY(clear_scratch());
  const git::Head head = TRY(repository_->head());
  std::error_code ignored;
  if (lock_.is_held()) git::remove_stale_locks(repository_->common_folder());
  // The lock is gone and the user is in the middle of work with Git, so the files are left alone.
  if (!lock_.is_held() && (repository_->is_busy() || head.branch.empty())) return lock_.remove_marker();
  const bool may_index = lock_.take(*settled).has_value();

  const Path index = index_file();
  if (may_index && file_size(index, ignored) == 0) {
    std::filesystem::remove(index, ignored);
    for (git::Change& file : TRY(git::empty_if_damaged(repository_->changes({}, head.commit))))
      unindexed_[file.path] = {file.after};
  }
  TRY(restore_files(*repository_, work_tree(), *disk_, *settled, head.commit,
                    [&](const std::string& path, const git::Id& blob) {
                      if (may_index) unindexed_[path] = {blob};
                      unsynced_.insert(path);
                    }));
  log(LogLevel::info, "A write was interrupted. The vault's files now match its last commit again.");
  return settle();
}

}  // namespace memoor::vault
