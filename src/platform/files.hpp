#pragma once

#include <chrono>
#include <ctime>
#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <system_error>
#include <utility>

#include "support/error.hpp"

namespace memoor {

using Path = std::filesystem::path;

/// An open file descriptor, closed with its owner.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// A `storage_failed` error such as "Could not write /a/b: No space left on device." The cause defaults to `errno`.
[[nodiscard]] std::unexpected<Error> file_error(std::string_view action, const Path& path, std::error_code cause = {});

/// The file's bytes, or nothing if there is no such file. More than `limit` bytes is `too_large`.
Result<std::optional<std::string>> read_file(const Path& path, size_t limit = SIZE_MAX);

Result<Descriptor> open_for_reading(const Path& path);

// In these three, `name` is what an error calls the file.
Result<std::string> read_all(int descriptor, const Path& name, size_t limit = SIZE_MAX);
/// Gives the number of bytes read, which is 0 at the end. With an `offset`, the descriptor's position does not move.
Result<size_t> read_some(int descriptor, const Path& name, std::span<char> buffer, std::optional<uint64_t> offset = {});
Result<> write_all(int descriptor, const Path& name, std::string_view bytes);

/// Creates or empties a file that is private to the user. Every write goes to its end.
Result<Descriptor> create_log_file(const Path& path);

/// Creates a file with no name on the disk of TMPDIR. It is deleted when it is closed. Every write goes to its end.
Result<Descriptor> create_temporary_file();

/// A path that opens the descriptor's file again, in this process only. On macOS the two descriptors share their
/// position, so read with an offset.
Path path_of_descriptor(const Descriptor& file);

/// What `stat` reports.
struct FileStatus {
  /// `regular`, `directory`, `symlink` or `unknown`.
  std::filesystem::file_type type;
  std::filesystem::perms permissions;
  uint64_t size, device, inode;
  uint32_t user, group;
  /// `changed` also moves when the file's name, owner or permissions change.
  std::timespec modified, changed;
};
enum class Symlinks { follow, no_follow };
Result<FileStatus> file_status(const Path& path, Symlinks symlinks = Symlinks::follow);

enum class Access { execute = 1, write = 2, write_and_execute = 3 };
/// Why this user may not use the path in that way. No error if the user may.
std::error_code access_error(const Path& path, Access access);

enum class Sync { no, yes };

/// Replaces a file atomically and keeps its permissions. A new file is private to the user. The text is first written
/// beside the file, or in `scratch`, a folder on the same file system. With `Sync::yes` it survives a power cut.
Result<> write_file(const Path& path, std::string_view bytes, Sync sync = Sync::yes, const Path& scratch = {});

/// Waits until a file's contents, or a folder's names, are on the disk.
Result<> sync_path(const Path& path);
/// The same for these files below `top`, where they exist, and for the folders that lead to them.
Result<> sync_files(const Path& top, const std::set<std::string>& paths);
/// The same for everything in a folder, and for the folder's own name. Linux syncs the whole file system.
Result<> sync_file_system(const Path& folder);
/// Call this after a library has used plain `fsync` in the folder. On macOS that leaves the data in the drive's cache.
Result<> flush_drive_cache(const Path& folder);

/// Makes a folder and its missing parents, private to the user.
Result<> make_folders(const Path& path);

/// Takes the `flock` lock on a file and holds it while the descriptor is open. Gives nothing if the lock is still held
/// elsewhere after `timeout`.
Result<std::optional<Descriptor>> try_lock_file(const Path& path, std::chrono::seconds timeout = {});
/// Releases the lock even if child processes still have the descriptor open.
void unlock_file(const Descriptor& file);

/// An environment variable, if it is set and not empty.
std::optional<std::string> get_env(const char* name);

/// Memoor's folder in the user's cache folder, and in the user's data folder.
Path cache_folder();
Path data_folder();

/// Whether a name matches a shell pattern with `*`, `?` and `[...]`. A slash is an ordinary character.
bool matches_wildcard(const std::string& pattern, const std::string& name);

// These are for replacing a file that another program may be saving.

/// Renames a file. Gives false if `from` is missing or `to` exists.
Result<bool> rename_no_replace(const Path& from, const Path& to);

/// Swaps two files atomically. The error is `std::errc::not_supported` if the file system cannot do that.
std::error_code exchange_files(const Path& one, const Path& other);

/// Whether any process has the file open for writing. Only Linux can tell, and only on a local disk. The portable code
/// recognises one case: a file that an editor has just emptied in order to write it again.
bool is_open_for_writing(const Path& path);

/// Asks Linux to start writing the file to the disk. It does not wait.
void start_writeback(const Descriptor& file);

}  // namespace memoor
