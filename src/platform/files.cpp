#include "platform/files.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <thread>

#include "support/text.hpp"

#ifndef MEMOOR_PORTABLE
#include <linux/magic.h>
#include <sys/vfs.h>
#endif
#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

namespace memoor {
namespace {

/// Like `fsync`, but on macOS it also empties the drive's cache, where the file system can do that.
int full_fsync(int descriptor) {
#ifdef F_FULLFSYNC
  if (::fcntl(descriptor, F_FULLFSYNC) == 0) return 0;
  if (errno != ENOTSUP && errno != ENOTTY && errno != EINVAL) return -1;
#endif
  return ::fsync(descriptor);
}

Result<> sync_with(int (*call)(int), const Path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file && call(file.get()) == 0 ? Result<>() : file_error("sync", path);
}

Path user_folder(const char* xdg_variable, const char* below_home) {
  if (const auto folder = get_env(xdg_variable)) return Path(*folder) / "memoor";
  return Path(get_env("HOME").value_or(".")) / below_home / "memoor";
}

int rename_atomically(const Path& from, const Path& to, bool exchange) {
#ifdef __APPLE__
  return ::renamex_np(from.c_str(), to.c_str(), exchange ? RENAME_SWAP : RENAME_EXCL);
#else
  return ::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), exchange ? RENAME_EXCHANGE : RENAME_NOREPLACE);
#endif
}

bool is_unsupported(int error) { return std::ranges::contains(std::array{EINVAL, ENOSYS, EOPNOTSUPP, ENOTSUP}, error); }

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::unexpected<Error> file_error(std::string_view action, const Path& path, std::error_code cause) {
  if (!cause) cause = {errno, std::generic_category()};
  return fail(Code::storage_failed,
              msg("file.failed", "Could not {} {}: {}.", action, path.string(), system_message(cause)),
              msg("file.check_disk", "Check that the disk has space and that this user may write there."));
}

Result<std::optional<std::string>> read_file(const Path& path, size_t limit) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) {
    if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
    return file_error("read", path);
  }
  return read_all(file.get(), path, limit);
}

Result<Descriptor> open_for_reading(const Path& path) {
  if (Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC)); file) return file;
  return file_error("read", path);
}

Result<std::string> read_all(int descriptor, const Path& name, size_t limit) {
  std::string bytes;
  std::array<char, 16'384> buffer;
  while (const size_t count = TRY(read_some(descriptor, name, buffer))) {
    bytes.append(buffer.data(), count);
    if (bytes.size() > limit) {
      return fail(Code::too_large,
                  msg("file.too_large", "{} is larger than {} bytes.", name.filename().string(), limit));
    }
  }
  return bytes;
}

Result<size_t> read_some(int descriptor, const Path& name, std::span<char> buffer, std::optional<uint64_t> offset) {
  for (pollfd input{.fd = descriptor, .events = POLLIN};; ::poll(&input, 1, -1)) {
    const ssize_t count = offset ? ::pread(descriptor, buffer.data(), buffer.size(), static_cast<off_t>(*offset))
                                 : ::read(descriptor, buffer.data(), buffer.size());
    if (count >= 0) return count;
    // An inherited pipe may be non-blocking.
    if (errno != EINTR && errno != EAGAIN) return file_error("read", name);
  }
}

Result<> write_all(int descriptor, const Path& name, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return file_error("write", name);
    if (written > 0) bytes.remove_prefix(written);
  }
  return {};
}

Result<Descriptor> create_log_file(const Path& path) {
  if (Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600)); file)
    return file;
  return file_error("write", path);
}

Result<Descriptor> create_temporary_file() {
  std::string name = get_env("TMPDIR").value_or("/tmp") + "/memoor-XXXXXX";
  if (Descriptor file(::mkostemp(name.data(), O_APPEND | O_CLOEXEC)); file && ::unlink(name.c_str()) == 0) return file;
  return file_error("write", name);
}

Path path_of_descriptor(const Descriptor& file) { return fmt("/dev/fd/{}", file.get()); }

Result<FileStatus> file_status(const Path& path, Symlinks symlinks) {
  using enum std::filesystem::file_type;
  struct stat status{};
  if ((symlinks == Symlinks::follow ? ::stat : ::lstat)(path.c_str(), &status) != 0) return file_error("read", path);
  const mode_t mode = status.st_mode;
  const auto other_type = S_ISLNK(mode) ? symlink : unknown;
  return FileStatus{.type = S_ISREG(mode) ? regular : (S_ISDIR(mode) ? directory : other_type),
                    .permissions = static_cast<std::filesystem::perms>(mode) & std::filesystem::perms::all,
                    .size = static_cast<uint64_t>(status.st_size),
                    .device = static_cast<uint64_t>(status.st_dev),
                    .inode = status.st_ino,
                    .user = status.st_uid,
                    .group = status.st_gid,
                    .modified = status.st_mtim,
                    .changed = status.st_ctim};
}

std::error_code access_error(const Path& path, Access access) {
  static_assert(X_OK == std::to_underlying(Access::execute) && W_OK == std::to_underlying(Access::write));
  return {::access(path.c_str(), std::to_underlying(access)) == 0 ? 0 : errno, std::generic_category()};
}

Result<> write_file(const Path& path, std::string_view bytes, Sync sync, const Path& scratch) {
  const Path folder = path.has_parent_path() ? path.parent_path() : ".";
  std::string temporary = (scratch.empty() ? folder : scratch) / ".memoor-XXXXXX";
  const Descriptor file(::mkostemp(temporary.data(), O_CLOEXEC));
  if (!file) return file_error("write", path);
  struct stat old{};
  if (::stat(path.c_str(), &old) == 0) ::fchmod(file.get(), old.st_mode & 0777);
  auto done = write_all(file.get(), path, bytes);
  if (done && ((sync == Sync::yes && full_fsync(file.get()) != 0) || ::rename(temporary.c_str(), path.c_str()) != 0)) {
    done = file_error("write", path);
  }
  if (!done) ::unlink(temporary.c_str());
  return done && sync == Sync::yes ? sync_path(folder) : done;
}

Result<> sync_path(const Path& path) { return sync_with(full_fsync, path); }

Result<> sync_files(const Path& top, const std::set<std::string>& paths) {
#ifndef MEMOOR_PORTABLE
  // From this many files on, one sync of the whole file system is quicker than one for each file.
  if (paths.size() >= 64) return sync_file_system(top);
#endif
  std::set<Path> all;
  for (Path path : paths) {
    for (; path.has_relative_path(); path = path.parent_path()) all.insert(top / path);
  }
  for (const Path& path : all) {
    if (std::error_code ignored; exists(path, ignored)) TRY(sync_with(::fsync, path));
  }
  return sync_path(top);
}

#ifdef MEMOOR_PORTABLE
Result<> sync_file_system(const Path& folder) {
  std::error_code error, ignored;
  for (std::filesystem::recursive_directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    const bool has_data = !at->is_symlink(ignored) && (at->is_regular_file(ignored) || at->is_directory(ignored));
    if (has_data) TRY(sync_with(::fsync, at->path()));
  }
  if (error) return file_error("sync", folder, error);
  // The folders above may be new too. Those that this user cannot open are not.
  for (Path above = absolute(folder, ignored); above.has_relative_path();) {
    above = above.parent_path();
    std::ignore = sync_with(::fsync, above);
  }
  return sync_path(folder);
}

Result<> flush_drive_cache(const Path& folder) { return sync_path(folder); }
#else
Result<> sync_file_system(const Path& folder) { return sync_with(::syncfs, folder); }

Result<> flush_drive_cache(const Path& /*folder*/) { return {}; }
#endif

Result<> make_folders(const Path& path) {
  std::error_code error;
  if (path.empty() || std::filesystem::is_directory(path, error)) return {};
  TRY(make_folders(path.parent_path()));
  if (::mkdir(path.c_str(), 0700) == 0) return {};
  const std::error_code cause(errno, std::generic_category());
  if (std::filesystem::is_directory(path, error)) return {};
  return file_error("create the folder", path, cause);
}

Result<std::optional<Descriptor>> try_lock_file(const Path& path, std::chrono::seconds timeout) {
  Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file) return file_error("open", path);
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (::flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return file_error("lock", path);
    if (std::chrono::steady_clock::now() >= deadline) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return file;
}

void unlock_file(const Descriptor& file) { ::flock(file.get(), LOCK_UN); }

std::optional<std::string> get_env(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

Path cache_folder() { return user_folder("XDG_CACHE_HOME", ".cache"); }

Path data_folder() {
#ifdef __APPLE__
  return user_folder("XDG_DATA_HOME", "Library/Application Support");
#else
  return user_folder("XDG_DATA_HOME", ".local/share");
#endif
}

bool matches_wildcard(const std::string& pattern, const std::string& name) {
  return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

Result<bool> rename_no_replace(const Path& from, const Path& to) {
  int status = rename_atomically(from, to, false);
  if (status != 0 && is_unsupported(errno)) {
    status = ::link(from.c_str(), to.c_str());
    if (status == 0) {
      ::unlink(from.c_str());
    } else if (errno == EPERM || is_unsupported(errno)) {
      // Some file systems have no hard links either.
      if (file_status(to, Symlinks::no_follow)) return false;
      status = ::rename(from.c_str(), to.c_str());
    }
  }
  if (status != 0 && errno != EEXIST && errno != ENOENT) return file_error("write", to);
  return status == 0;
}

std::error_code exchange_files(const Path& one, const Path& other) {
  const int error = rename_atomically(one, other, true) == 0 ? 0 : errno;
  return {is_unsupported(error) ? ENOTSUP : error, std::generic_category()};
}

#ifdef MEMOOR_PORTABLE
bool is_open_for_writing(const Path& path) {
  std::error_code ignored;
  return file_size(path, ignored) == 0 &&
         abs(std::chrono::file_clock::now() - last_write_time(path, ignored)) < std::chrono::milliseconds(500);
}

void start_writeback(const Descriptor& /*file*/) {}
#else
/// Linux refuses a read lease on a file that is open for writing.
bool is_open_for_writing(const Path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  // If a program opens the file during the lease, we get a signal. The default, SIGIO, would end this process.
  if (!file || ::fcntl(file.get(), F_SETSIG, SIGURG) != 0) return false;
  if (::fcntl(file.get(), F_SETLEASE, F_RDLCK) == 0) {
    ::fcntl(file.get(), F_SETLEASE, F_UNLCK);
    return false;
  }
  struct statfs disk{};
  if (errno != EAGAIN || ::fstatfs(file.get(), &disk) != 0) return false;
  // Network file systems refuse leases for other reasons too.
  const auto type = static_cast<uint32_t>(disk.f_type);
  constexpr uint32_t kCifs = 0xFF534D42, kSmb2 = 0xFE534D42;
  return type != NFS_SUPER_MAGIC && type != kCifs && type != kSmb2;
}

void start_writeback(const Descriptor& file) { ::sync_file_range(file.get(), 0, 0, SYNC_FILE_RANGE_WRITE); }
#endif

}  // namespace memoor
