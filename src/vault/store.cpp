#include "vault/store.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "git/damage.hpp"
#include "git/program.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "vault/crossed_save.hpp"
#include "vault/merge.hpp"

namespace memoor::vault {
namespace {

/// From this many files on, one sync of the whole file system is quicker than one for each.
constexpr size_t kSyncAllFrom = 64;
constexpr int kTriesAtAFile = 3;

/// Git rewrites its whole index for any change. In a burst of writes a large one waits for a pause, under the lock.
bool is_worth_indexing_now(const Path& index, size_t changes, bool in_burst) {
  std::error_code missing;
  const auto size = file_size(index, missing);
  return missing || size < (in_burst ? 100'000 : 3'000'000) + 20'000 * changes;
}

/// Tells a file from a copy of it, and from one on another disk. 0 if there is none.
size_t identity_of(const Path& file) {
  struct stat status{};
  return ::stat(file.c_str(), &status) == 0 ? std::hash<std::string>{}(fmt("{} {}", status.st_dev, status.st_ino)) | 1
                                            : 0;
}

/// 0 if the file does not hold these bytes.
Signature signature_if_holds(const Path& file, const Bytes& bytes) {
  const Signature signature = state_of(file).signature;
  const auto found = read_file(file);
  return found && *found == bytes ? signature : 0;
}

/// How many lines only one of the two has.
size_t lines_apart(const Bytes& one, const Bytes& other) {
  const auto sorted_lines = [](const Bytes& bytes) {
    auto lines = bytes ? split(*bytes, '\n') : std::vector<std::string_view>();
    std::ranges::sort(lines);
    return lines;
  };
  std::vector<std::string_view> apart;
  std::ranges::set_symmetric_difference(sorted_lines(one), sorted_lines(other), std::back_inserter(apart));
  return apart.size();
}

/// Whether a save is an edit of the text that was just written, and not of the one before it.
bool builds_on(const Bytes& saved, const Bytes& written, const Bytes& before) {
  return lines_apart(saved, written) < lines_apart(saved, before);
}

Result<> sync_files(const Path& top, const std::set<std::string>& paths) {
  if (paths.size() >= kSyncAllFrom) return sync_file_system(top);
  std::set<std::string_view> all = {""};
  for (std::string_view path : paths) {
    for (; !path.empty(); path = folder_of(path)) all.insert(path);
  }
  for (const std::string_view path : all) {
    if (std::error_code ignored; exists(top / path, ignored)) TRY(sync_path(top / path));
  }
  return {};
}

}  // namespace

Result<Store> Store::open(const Path& folder) {
  Store store;
  store.folder_ = folder;
  TRY(make_folders(folder));
  store.scratch_ = git::scratch_in(TRY(git::Repository::open_or_create(folder)).own_folder());
  TRY(store.reopen());
  return store;
}

Result<> Store::reopen() {
  // Until it is locked again, the folder counts as another's.
  if (!is_attached()) {
    shared_->identity = 0;
    ownership_ = Descriptor();
  }
  repository_ = std::make_shared<git::Repository>(TRY(git::Repository::open(folder_)));
  TRY(make_folders(scratch_));
  if (!ownership_) ownership_ = TRY(try_lock_file(scratch_ / "owner")).value_or(Descriptor());
  if (!ownership_) {
    return fail(Code::already_exists, fmt("Another Memoor process owns the vault {}.", folder_.string()),
                "Stop it, or use it with `--url`.");
  }
  TRY(git::await_cleaning(repository_->own_folder()));
  TRY(git::restore_emptied_branch(*repository_));
  TRY(clear_scratch());
  std::error_code ignored;
  remove_all(git::spare_in(repository_->own_folder()), ignored);
  // What was unsettled, `begin` finds by the marker.
  lock_ = IndexLock(repository_->own_folder());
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
  const std::scoped_lock lock(shared_->moving);
  return handle.head();
}

Result<> Store::begin() {
  repository_->drop_staged();
  if (!lock_.is_marked()) TRY(lock_.forget_if_failed(recover()));
  seen_.clear();
  staged_.clear();
  references_.clear();
  head_ = TRY(repository_->head());
  tip_ = head_.commit;
  return {};
}

Result<std::optional<std::string>> Store::read(const std::string& path) {
  if (const auto staged = staged_.find(path); staged != staged_.end()) return staged->second.bytes;
  if (const auto seen = seen_.find(path); seen != seen_.end()) return seen->second;
  TRY(check_route(folder_, path));
  return seen_[path] = TRY(read_file(folder_ / path, kMaxPageBytes));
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
    staged_[files[at].path] = {files[at].bytes, stored[at].bytes.transform(git::blob_id).value_or("")};
  }
  return tip_;
}

Result<git::Id> Store::stage_aside(const std::string& reference, const git::Id& parent,
                                   std::span<const git::File> files, const std::string& author,
                                   const std::string& message) {
  const auto stored = TRY(as_stored(files));
  return references_[reference] = TRY(repository_->stage_commit(parent, stored, author, message));
}

Result<> Store::check_unchanged() {
  if (repository_->is_busy() || head_.branch.empty()) {
    return fail(Code::unavailable,
                head_.branch.empty() ? "The vault has no branch checked out, so nothing was written."
                                     : "A merge or rebase is under way in the vault, so nothing was written.",
                "Finish or abort it with Git, be on a branch, and try again.");
  }
  const git::Head head = TRY(repository_->head());
  if (head.branch != head_.branch || head.commit != head_.commit) return changed_meanwhile();
  for (const auto& [path, staged] : staged_) {
    if (staged.bytes != seen_[path]) TRY(take_in_save(path));
    if (staged.bytes == seen_[path] && TRY(read_file(folder_ / path)) != staged.bytes) return changed_meanwhile();
  }
  return {};
}

/// Starting again would never end beside an editor that saves more often than the disk syncs.
Result<> Store::take_in_save(const std::string& path) {
  Bytes found = TRY(read_at_rest(folder_ / path));
  if (found == seen_[path]) return {};
  Staged& staged = staged_[path];
  Bytes joined = join_with_save(path, seen_[path], staged.bytes, found);
  if (!joined) return changed_meanwhile();
  seen_[path] = std::move(found);
  staged.bytes = std::move(joined);
  staged.has_save = true;
  return {};
}

Result<> Store::write_file_of(const std::string& path) {
  const Staged& staged = staged_[path];
  for (int tries = 1;; ++tries) {
    // After a power cut, `recover` could bring back only what the commit has.
    auto done = replace_file(work_tree(), path, seen_[path], staged.bytes, staged.has_save ? Sync::yes : Sync::no);
    if (done || done.error().code != Code::revision_conflict || tries == kTriesAtAFile) return done;
    TRY(take_in_save(path));
  }
}

Result<> Store::write_files(std::vector<std::string>& replaced) {
  for (const auto& [path, staged] : staged_) {
    unsynced_.insert(path);
    if (staged.bytes != seen_[path]) {
      const auto done = write_file_of(path);
      if (done || !is_refusal(done.error())) replaced.push_back(path);
      TRY(done);
    }
    unindexed_[path] = {staged.blob, staged.has_save ? 0 : signature_if_holds(folder_ / path, staged.bytes)};
  }
  const auto time = std::chrono::steady_clock::now();
  const bool in_burst = time - std::exchange(last_written_, time) < std::chrono::milliseconds(500);
  const bool now = is_worth_indexing_now(repository_->own_folder() / "index", staged_.size(), in_burst);
  return now ? write_index() : Result<>();
}

/// An editor that had read the old text may have saved over the new one already. Then the write does not count.
Result<std::map<std::string, Signature>> Store::read_back() {
  std::map<std::string, Signature> written;
  for (const auto& [path, staged] : staged_) {
    const Signature signature = signature_if_holds(folder_ / path, staged.bytes);
    written[path] = staged.has_save ? 0 : signature;
    if (signature != 0 || staged.bytes == seen_[path]) continue;
    if (!builds_on(TRY(read_at_rest(folder_ / path)), staged.bytes, seen_[path])) return changed_meanwhile();
  }
  return written;
}

/// Takes the group's change out of a file, and leaves in it whatever has been saved since.
Result<> Store::take_back(const std::string& path) {
  const Bytes& written = staged_[path].bytes;
  const Bytes found = TRY(read_at_rest(folder_ / path));
  Bytes restored = seen_[path];
  if (found != written) {
    if (!found || !written || !restored || !builds_on(found, written, restored)) return {};
    restored = merge_text(*written, *found, *restored, false);
    if (!restored) return {};
  }
  return replace_file(work_tree(), path, found, restored);
}

Result<std::map<std::string, Signature>> Store::move_branch_and_files() {
  if (tip_ == head_.commit) return {};
  const std::scoped_lock lock(shared_->moving);
  TRY(repository_->move_reference(head_.branch, head_.commit, tip_));
  const auto unindexed_before = unindexed_;
  std::vector<std::string> replaced;
  const auto put = write_files(replaced);
  auto written = put.and_then([&] { return read_back(); });
  if (written) return written;

  // The branch goes back last, so that a crash here leaves a write that `recover` can complete.
  for (const std::string& path : replaced) {
    if (auto back = take_back(path); !back && !is_refusal(back.error())) return std::unexpected(back.error());
  }
  const bool is_indexed = put && unindexed_.empty();
  unindexed_ = unindexed_before;
  if (is_indexed) {
    for (const auto& [path, staged] : staged_) unindexed_[path] = {TRY(repository_->blob_at(head_.commit, path))};
    TRY(write_index());
  }
  TRY(repository_->move_reference(head_.branch, tip_, head_.commit));
  return written;
}

Result<std::map<std::string, Signature>> Store::publish(Rewrites& rewrites) {
  if (tip_ == head_.commit && references_.empty()) return {};
  TRY(lock_.take(head_.commit));
  TRY(check_unchanged());
  TRY(repository_->store_staged());
  for (const auto& [path, staged] : staged_) rewrites.add(folder_ / path);
  auto written = move_branch_and_files();
  if (!written) TRY(lock_.forget_if_failed(std::unexpected(written.error())));
  for (const auto& [name, commit] : references_) {
    if (!commit.empty()) TRY(lock_.forget_if_failed(repository_->move_reference(name, {}, commit)));
  }
  // A reference that outlives its use does no harm, so the group has landed whatever happens from here on.
  const auto warn = [](const Result<>& result) {
    if (!result) log(LogLevel::warning, "Could not tidy up in the vault's .git folder after a write.");
  };
  for (const auto& [name, commit] : references_) {
    if (commit.empty()) warn(lock_.forget_if_failed(repository_->move_reference(name, {}, {})));
  }
  if (unindexed_.empty()) warn(lock_.release());
  return written;
}

Result<> Store::write_index() {
  if (unindexed_.empty()) return {};
  std::map<std::string, git::IndexEntry> entries;
  for (const auto& [path, file] : unindexed_) {
    entries[path] = {file.blob, file.signature != 0 && file.signature == state_of(folder_ / path).signature};
  }
  TRY(git::update_index(repository_->own_folder() / "index", folder_, entries));
  unindexed_.clear();
  return {};
}

Result<> Store::settle() {
  // Whatever has the folder's name now is not ours to change.
  if (!is_attached()) return {};
  TRY(release_replaced(work_tree()));
  if (is_settled()) return {};
  TRY(write_index());
  TRY(lock_.release());
  if (!unsynced_.empty()) {
    TRY(sync_files(folder_, unsynced_));
    if (std::error_code ignored; exists(repository_->own_folder() / "index", ignored)) {
      TRY(sync_path(repository_->own_folder() / "index"));
    }
    TRY(sync_path(repository_->own_folder()));
  }
  unsynced_.clear();
  return lock_.remove_marker();
}

}  // namespace memoor::vault
