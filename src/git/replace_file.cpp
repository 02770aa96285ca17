// Replacing a file that its owner may be saving at the same moment.
//
// No system call compares and replaces. So the new file is exchanged with the old one, and the old one is looked at
// afterwards, in a slot in the scratch folder. If it is not what was expected, it goes back.

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <set>
#include <thread>

#include "git/work_tree.hpp"
#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace memoor::vault {
namespace {

constexpr std::string_view kSlotPrefix = "swap-";
/// Beside a slot: the hashes of the two texts that it may hold without being a save, and then the file's path.
constexpr std::string_view kLabelEnding = ".label";
/// Beside a slot: the old file, in the middle of an exchange that takes several steps.
constexpr std::string_view kAsideEnding = ".aside";
constexpr size_t kHashDigits = 64;
constexpr std::chrono::seconds kLongestSave(1);

Path with_ending(Path slot, std::string_view ending) { return slot += ending; }

bool has_name(const Path& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0;
}

bool lacks_flags() { return errno == EINVAL || errno == ENOSYS || errno == EOPNOTSUPP; }

/// The system refuses a read lease on such a file. Network file systems refuse one for other reasons too.
bool is_open_for_writing(const Path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  // Opening the file in the moment of the lease sends a signal, and the usual one would end this process.
  if (!file || ::fcntl(file.get(), F_SETSIG, SIGURG) != 0) return false;
  if (::fcntl(file.get(), F_SETLEASE, F_RDLCK) == 0) {
    ::fcntl(file.get(), F_SETLEASE, F_UNLCK);
    return false;
  }
  struct statfs disk{};
  if (errno != EAGAIN || ::fstatfs(file.get(), &disk) != 0) return false;
  const auto type = static_cast<uint32_t>(disk.f_type);
  constexpr uint32_t kCifs = 0xFF534D42, kSmb2 = 0xFE534D42;
  return type != NFS_SUPER_MAGIC && type != kCifs && type != kSmb2;
}

bool rests_as(const Path& file, const Bytes& bytes) {
  if (is_open_for_writing(file)) return false;
  const auto found = read_file(file);
  return found && *found == bytes;
}

/// Writes what is to take the file's place, with its permissions, and reads that back.
Result<> fill_slot(const Path& slot, const std::string& bytes, const Path& file, Sync sync) {
  TRY(write_file(slot, bytes, sync));
  const Descriptor written(::open(slot.c_str(), O_RDONLY | O_CLOEXEC));
  if (!written) return file_error("read", slot);
  if (TRY(read_all(written.get(), slot)) != bytes) {
    return fail(Code::storage_failed, fmt("{} did not read back as it was written.", file.string()), "Try again.");
  }
  if (struct stat old{}; ::stat(file.c_str(), &old) == 0) {
    ::fchmod(written.get(), old.st_mode & 0777);
    // Starts it on its way to the disk, as file systems do by themselves when a plain rename replaces a file.
    ::sync_file_range(written.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
  }
  return {};
}

/// Renames a file. False if it is gone, or if the new name is taken.
Result<bool> rename_to_free_name(const Path& from, const Path& to) {
  int status = ::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE);
  if (status != 0 && lacks_flags()) {
    status = ::link(from.c_str(), to.c_str());
    if (status == 0) {
      ::unlink(from.c_str());
    } else if (errno == EPERM || lacks_flags()) {
      // Some file systems have no hard links either.
      if (has_name(to)) return false;
      status = ::rename(from.c_str(), to.c_str());
    }
  }
  if (status != 0 && errno != EEXIST && errno != ENOENT) return file_error("write", to);
  return status == 0;
}

/// False if the file is gone.
Result<bool> take_away(const Path& file, const Path& slot) {
  if (::rename(file.c_str(), slot.c_str()) == 0) return true;
  if (errno != ENOENT) return file_error("remove", file);
  return false;
}

/// For a save whose place another has taken. It is named as sync tools name theirs, so it is reported and stays closed.
Result<> keep_beside(const Path& saved, const Path& file) {
  const std::string name = fmt("{} (conflicted copy {} {}){}", truncate(file.stem().string(), 180), format_date(now()),
                               random_name(6), file.extension().string());
  TRY(make_folders(file.parent_path()));
  if (!TRY(rename_to_free_name(saved, file.parent_path() / name))) return file_error("keep a save of", file);
  log(LogLevel::warning, "Two saves of one file crossed during a write. One is kept beside it as a conflicted copy.");
  return sync_path(file.parent_path());
}

/// False if the file is gone, or has been made anew.
Result<bool> exchange_with(const Path& slot, const Path& file) {
  if (::renameat2(AT_FDCWD, slot.c_str(), AT_FDCWD, file.c_str(), RENAME_EXCHANGE) == 0) return true;
  if (errno == ENOENT) return false;
  if (!lacks_flags()) return file_error("write", file);
  const Path aside = with_ending(slot, kAsideEnding);
  if (!TRY(take_away(file, aside))) return false;
  const auto placed = rename_to_free_name(slot, file);
  if (placed.value_or(false)) return take_away(aside, slot);
  if (!TRY(rename_to_free_name(aside, file))) TRY(keep_beside(aside, file));
  return placed;
}

/// Empties a slot. One that an editor still writes to is left for a later call.
Result<> release_slot(const WorkTree& tree, const Path& slot) {
  const Path label_file = with_ending(slot, kLabelEnding), aside = with_ending(slot, kAsideEnding);
  const std::string label = TRY(read_file(label_file)).value_or("");
  // A power cut can leave a file empty, or full of zeros.
  if (label.size() > 2 * kHashDigits && !label.contains('\0')) {
    const Path file = tree.top / label.substr(2 * kHashDigits);
    if (has_name(aside) && !TRY(rename_to_free_name(aside, file))) TRY(take_away(aside, slot));
    if (is_open_for_writing(slot)) return {};
    const std::string text = TRY(read_file(slot)).value_or("");
    if (text.find_first_not_of('\0') != text.npos && !label.contains(sha256(text))) TRY(keep_beside(slot, file));
  }
  for (const Path& part : {aside, slot, label_file}) {
    if (has_name(part) && ::unlink(part.c_str()) != 0) return file_error("remove", part);
  }
  return {};
}

Result<> replace_through(const Path& slot, const WorkTree& tree, const std::string& path, const Bytes& expected,
                         const Bytes& bytes, Sync sync) {
  const Path file = tree.top / path;
  if (bytes) TRY(fill_slot(slot, *bytes, file, sync));
  if (!expected) {
    TRY(make_folders(file.parent_path()));
    return TRY(rename_to_free_name(slot, file)) ? Result<>() : changed_meanwhile();
  }
  TRY(write_file(with_ending(slot, kLabelEnding), sha256(*expected) + sha256(bytes.value_or("")) + path, Sync::no));
  TRY(check_holds(file, expected));
  if (!TRY(bytes ? exchange_with(slot, file) : take_away(file, slot))) return changed_meanwhile();
  if (rests_as(slot, expected)) return {};
  // If a still later save has come, it stays, and the one in the slot will be kept beside it.
  if (rests_as(file, bytes)) TRY(bytes ? exchange_with(slot, file) : rename_to_free_name(slot, file));
  return changed_meanwhile();
}

}  // namespace

std::unexpected<Error> changed_meanwhile() {
  return fail(Code::revision_conflict, "Another program changed the vault during the write.", "Try again.");
}

Result<Bytes> read_at_rest(const Path& file) {
  for (const auto deadline = std::chrono::steady_clock::now() + kLongestSave; is_open_for_writing(file);) {
    if (std::chrono::steady_clock::now() > deadline) {
      return fail(Code::unavailable, "Another program keeps a file of this write open for writing.",
                  "Close the file there, and try again.");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return read_file(file);
}

Result<> check_holds(const Path& file, const Bytes& expected) {
  return TRY(read_at_rest(file)) == expected ? Result<>() : changed_meanwhile();
}

Result<> replace_file(const WorkTree& tree, const std::string& path, const Bytes& expected, const Bytes& bytes,
                      Sync sync) {
  if (bytes == expected) return check_holds(tree.top / path, expected);
  const Path slot = tree.scratch / fmt("{}{}", kSlotPrefix, random_name(12));
  auto replaced = replace_through(slot, tree, path, expected, bytes, sync);
  if (replaced && sync == Sync::no) return {};
  if (replaced) replaced = sync_path((tree.top / path).parent_path());
  TRY(release_slot(tree, slot));
  return replaced;
}

Result<> release_replaced(const WorkTree& tree) {
  std::set<Path> slots;
  std::error_code error;
  for (std::filesystem::directory_iterator at(tree.scratch, error), end; !error && at != end; at.increment(error)) {
    if (at->path().filename().string().starts_with(kSlotPrefix)) slots.insert(tree.scratch / at->path().stem());
  }
  for (const Path& slot : slots) TRY(release_slot(tree, slot));
  return {};
}

}  // namespace memoor::vault
