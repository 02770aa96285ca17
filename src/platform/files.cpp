#include "platform/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "support/format.hpp"

namespace memoor {
namespace {

bool flush(const Descriptor& file) {
#ifdef F_FULLFSYNC
  return ::fcntl(file.get(), F_FULLFSYNC) == 0;
#else
  return ::fsync(file.get()) == 0;
#endif
}

bool write_all(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

Path user_folder(const char* xdg_variable, const char* below_home) {
  if (const auto folder = variable(xdg_variable)) return Path(*folder) / "memoor";
  return Path(variable("HOME").value_or(".")) / below_home / "memoor";
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::unexpected<Error> file_error(std::string_view action, const Path& path, std::error_code cause) {
  if (!cause) cause = {errno, std::generic_category()};
  return fail(Code::storage_failed, fmt("Could not {} {}: {}.", action, path.string(), cause.message()),
              "Check that the disk has space and that this user may write there.");
}

Result<std::optional<std::string>> read_file(const Path& path, size_t limit) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) {
    if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
    return file_error("read", path);
  }
  return read_all(file.get(), path, limit);
}

Result<std::string> read_all(int descriptor, const Path& name, size_t limit) {
  std::string bytes;
  std::array<char, 16'384> buffer;
  while (const ssize_t count = ::read(descriptor, buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) return file_error("read", name);
    if (count > 0) bytes.append(buffer.data(), count);
    if (bytes.size() > limit) {
      return fail(Code::too_large, fmt("{} is larger than {} bytes.", name.filename().string(), limit));
    }
  }
  return bytes;
}

Result<> write_file(const Path& path, std::string_view bytes, Sync sync, const Path& scratch) {
  const Path folder = path.has_parent_path() ? path.parent_path() : ".";
  std::string temporary = (scratch.empty() ? folder : scratch) / ".memoor-XXXXXX";
  const Descriptor file(::mkostemp(temporary.data(), O_CLOEXEC));
  if (!file) return file_error("write", path);
  struct stat old{};
  if (::stat(path.c_str(), &old) == 0) ::fchmod(file.get(), old.st_mode & 0777);
  if (!write_all(file, bytes) || (sync == Sync::yes && !flush(file)) ||
      ::rename(temporary.c_str(), path.c_str()) != 0) {
    auto error = file_error("write", path);
    ::unlink(temporary.c_str());
    return error;
  }
  return sync == Sync::yes ? sync_path(folder) : Result<>();
}

Result<> sync_path(const Path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file || !flush(file)) return file_error("sync", path);
  return {};
}

Result<> sync_file_system(const Path& folder) {
  const Descriptor open(::open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  return open && ::syncfs(open.get()) == 0 ? Result<>() : file_error("sync", folder);
}

Result<> make_folders(const Path& path) {
  std::error_code error;
  if (path.empty() || std::filesystem::is_directory(path, error)) return {};
  TRY(make_folders(path.parent_path()));
  if (::mkdir(path.c_str(), 0700) == 0) return {};
  const std::error_code cause(errno, std::generic_category());
  if (std::filesystem::is_directory(path, error)) return {};
  return file_error("create the folder", path, cause);
}

Result<std::optional<Descriptor>> try_lock_file(const Path& path, std::chrono::seconds patience) {
  Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file) return file_error("open", path);
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (::flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return file_error("lock", path);
    if (std::chrono::steady_clock::now() >= deadline) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return file;
}

std::optional<std::string> variable(const char* name) {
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

}  // namespace memoor
