#include "platform/file_swap.hpp"

#include <fcntl.h>
#include <unistd.h>

#ifndef MEMOOR_PORTABLE
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>

namespace memoor {
namespace {

int rename_atomically(const Path& from, const Path& to, bool exchange) {
#ifdef __APPLE__
  return ::renamex_np(from.c_str(), to.c_str(), exchange ? RENAME_SWAP : RENAME_EXCL);
#else
  return ::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), exchange ? RENAME_EXCHANGE : RENAME_NOREPLACE);
#endif
}

bool is_unsupported(int error) { return std::ranges::contains(std::array{EINVAL, ENOSYS, EOPNOTSUPP, ENOTSUP}, error); }

}  // namespace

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
