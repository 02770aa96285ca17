#include "git/index_lock.hpp"

#include <thread>
#include <vector>

#include "git/libgit2.hpp"
#include "git/work_tree.hpp"
#include "support/text.hpp"

namespace memoor::git {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kOwnerPrefix = "memoor ";
constexpr auto kLockTimeout = 3s;

namespace fs = std::filesystem;

Path moves_file(const Path& git_folder) { return scratch_in(git_folder) / "moving"; }

std::string text_or_empty(const Path& file) {
  return std::string(trim(read_file(file).value_or(std::nullopt).value_or("")));
}

/// A reference's lock file holds the new target, or is empty if it has only just been created.
void remove_locks_of_moves(const Path& git_folder, bool even_if_empty) {
  const std::string moves = text_or_empty(moves_file(git_folder));
  for (const std::string_view line : split(moves, '\n')) {
    const auto words = split(line, ':');
    if (words.size() != 2) continue;
    const Path lock = git_folder / fmt("{}.lock", words[0]);
    std::error_code ignored;
    if (!exists(lock, ignored)) continue;
    const std::string held = text_or_empty(lock);
    if (held == words[1] || (held.empty() && even_if_empty)) fs::remove(lock, ignored);
  }
}

void copy_status(const FileStatus& status, git_index_entry& entry) {
  entry.ctime = {static_cast<int32_t>(status.changed.tv_sec), static_cast<uint32_t>(status.changed.tv_nsec)};
  entry.mtime = {static_cast<int32_t>(status.modified.tv_sec), static_cast<uint32_t>(status.modified.tv_nsec)};
  entry.dev = status.device;
  entry.ino = status.inode;
  entry.uid = status.user;
  entry.gid = status.group;
  entry.file_size = status.size;
}

/// Handles "racy Git". Git compares times to the second, and rereads only files that are as new as the index. After we
/// rewrite the index, Git would miss an edit made in the second when the old index was `written`. So such an entry gets
/// the size 0, which makes Git read the file.
Result<> smudge_racy_entries(git_index* index, const Path& work_tree, time_t written) {
  for (size_t at = 0; at < git_index_entrycount(index); ++at) {
    git_index_entry entry = *git_index_get_byindex(index, at);
    if (entry.mtime.seconds < written || entry.file_size == 0 || git_index_entry_is_conflict(&entry) != 0) continue;
    const auto status = file_status(work_tree / entry.path, Symlinks::no_follow);
    if (!status || std::cmp_equal(status->modified.tv_nsec, entry.mtime.nanoseconds)) continue;
    entry.file_size = 0;
    TRY(check(git_index_add(index, &entry), "update its index"));
  }
  return {};
}

}  // namespace

IndexLock::IndexLock(const Path& git_folder)
    : lock_(git_folder / "index.lock"), marker_(scratch_in(git_folder) / "unsettled") {}

Result<std::optional<Id>> IndexLock::inherit() {
  const auto lock = read_file(lock_, 100);
  held_ = lock && *lock && (*lock)->starts_with(kOwnerPrefix);
  const auto marker = TRY(read_file(marker_));
  marked_ = marker.has_value();
  const auto& text = marked_ || !held_ ? marker : *lock;
  if (!text || !text->starts_with(kOwnerPrefix)) return std::nullopt;
  return Id(trim(std::string_view(*text).substr(kOwnerPrefix.size())));
}

Result<> IndexLock::take(const Id& settled_commit) {
  if (!marked_) TRY(write_file(marker_, fmt("{}{}\n", kOwnerPrefix, settled_commit)));
  marked_ = true;
  for (const auto deadline = std::chrono::steady_clock::now() + kLockTimeout; !held_;) {
    std::error_code error;
    create_hard_link(marker_, lock_, error);
    // Some file systems have no hard links.
    if (error && error != std::errc::file_exists) copy_file(marker_, lock_, error);
    held_ = !error;
    if (held_) break;
    if (error != std::errc::file_exists) return file_error("create", lock_, error);
    if (is_stuck() || std::chrono::steady_clock::now() > deadline) {
      return fail(
          Code::unavailable,
          msg("git.index_locked", "Another program holds .git/index.lock in the vault, so nothing was written."),
          kStuckLockAdvice);
    }
    std::this_thread::sleep_for(20ms);
  }
  return {};
}

Result<> IndexLock::release() {
  if (held_) TRY(remove_own_file(lock_));
  held_ = false;
  return {};
}

Result<> IndexLock::remove_marker() {
  if (marked_) TRY(remove_own_file(marker_));
  marked_ = false;
  return {};
}

Result<> IndexLock::forget_if_failed(Result<> step) {
  if (!step && step.error().code == Code::storage_failed) held_ = marked_ = false;
  return step;
}

bool IndexLock::is_stuck() const {
  std::error_code error;
  const auto written = last_write_time(lock_, error);
  return !held_ && !error && std::filesystem::file_time_type::clock::now() - written >= kLockTimeout;
}

void remove_files_if(const Path& folder, bool (*matches)(const std::string&)) {
  for (std::error_code ignored; const Path& file : list_recursively(folder)) {
    if (matches(file.filename())) fs::remove(file, ignored);
  }
}

void remove_stale_locks(const Path& git_folder) {
  for (const char* folder : {"refs/heads/memoor", "refs/memoor"}) remove_files_if(git_folder / folder, is_lock_name);
  std::error_code ignored;
  std::vector<Path> work_trees = list_folder(git_folder / "worktrees");
  work_trees.insert(work_trees.begin(), git_folder);
  for (const Path& work_tree : work_trees) {
    constexpr std::string_view kSymbolic = "ref: ";
    const std::string text = text_or_empty(work_tree / "HEAD");
    if (text.starts_with(kSymbolic)) fs::remove(git_folder / (text.substr(kSymbolic.size()) + ".lock"), ignored);
  }
  fs::remove(git_folder / "packed-refs.lock", ignored);
  remove_locks_of_moves(git_folder, true);
  end_moves(git_folder, false);
}

Result<> record_moves(const Path& git_folder, const std::map<std::string, std::string>& targets) {
  std::string lines;
  for (const auto& [name, commit] : targets) lines += fmt("{}:{}\n", name, commit);
  return write_file(moves_file(git_folder), lines);
}

void end_moves(const Path& git_folder, bool made) {
  if (made) remove_locks_of_moves(git_folder, false);
  std::error_code ignored;
  fs::remove(moves_file(git_folder), ignored);
}

Result<> edit_index(const Path& index, const std::function<Result<>(git_index*)>& edit) {
  // libgit2 would try to take index.lock, which the caller holds, so it edits a copy.
  const Path copy = scratch_in(index.parent_path()) / "index";
  std::error_code error;
  for (const char* ending : {"", ".lock"}) std::filesystem::remove(copy.string() + ending, error);
  if (exists(index, error) && !copy_file(index, copy, error)) return file_error("copy", index, error);
  const auto file = TRY(make("read its index", git_index_free, git_index_open, copy.c_str()));
  TRY(edit(file.get()));
  TRY(check(git_index_write(file.get()), "write its index"));
  rename(copy, index, error);
  return error ? file_error("write", index, error) : Result<>();
}

Result<> update_index(const Path& index, const Path& work_tree, const std::map<std::string, IndexEntry>& entries) {
  return edit_index(index, [&](git_index* file) -> Result<> {
    if (const auto old = file_status(index)) TRY(smudge_racy_entries(file, work_tree, old->modified.tv_sec));
    for (const auto& [path, wanted] : entries) {
      const git_index_entry* old = git_index_get_bypath(file, path.c_str(), 0);
      if (wanted.blob.empty()) {
        if (old) TRY(check(git_index_remove(file, path.c_str(), 0), "update its index"));
        continue;
      }
      git_index_entry entry{
          .mode = old ? old->mode : uint32_t{GIT_FILEMODE_BLOB}, .id = to_oid(wanted.blob), .path = path.c_str()};
      if (wanted.fresh) {
        if (const auto status = file_status(work_tree / path, Symlinks::no_follow)) copy_status(*status, entry);
      }
      TRY(check(git_index_add(file, &entry), "update its index"));
    }
    return {};
  });
}

}  // namespace memoor::git
