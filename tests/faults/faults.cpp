// Preloaded into the program, so that a test can fail or kill any step that changes the disk, in libgit2 and SQLite
// too. tests/e2e/helpers/faults.js is the other half.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <utility>

namespace {

enum class Mode : int32_t { off, watch, kill, fail_once, fail_from_now, pause, raise_exception };

/// The file `control`, which the test writes and reads while the program runs.
struct Control {
  std::atomic<Mode> mode;
  /// The step that takes this to zero is the one that goes wrong.
  std::atomic<int32_t> steps_left;
  /// The server, which dies too when the step is one of a Git program that it started.
  std::atomic<int32_t> server;
  /// Only the steps whose line in the log holds this text are counted.
  std::array<char, 244> filter;
};

template <class Function>
Function* original(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

struct Setup {
  const char* watched = std::getenv("FAULTS_WATCHED");
  std::string folder = std::getenv("FAULTS_FOLDER");
  int log = open((folder + "/log").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  Control* control = static_cast<Control*>(mmap(nullptr, sizeof(Control), PROT_READ | PROT_WRITE, MAP_SHARED,
                                                open((folder + "/control").c_str(), O_RDWR | O_CLOEXEC), 0));
};

const Setup& setup() {
  static const Setup* const kept = new Setup;
  return *kept;
}

std::string path_of(const char* path) { return path; }

std::string path_of(int descriptor) {
  std::array<char, 4096> path;
  const ssize_t size = readlink(("/proc/self/fd/" + std::to_string(descriptor)).c_str(), path.data(), path.size());
  return size < 0 ? "" : std::string(path.data(), size);
}

/// Counts a step, and says whether it is to fail. Writes in a row to one file are one step.
bool fails(const std::string& action, const std::string& path, const char* target) {
  Control& control = *setup().control;
  const std::string line = action + "\t" + path + "\t" + target + "\n";
  if (!path.starts_with(setup().watched) || !line.contains(control.filter.data())) return false;
  static thread_local size_t previous = 0;
  const size_t hash = std::hash<std::string>{}(line);
  const bool is_more = std::exchange(previous, hash) == hash && action == "write";
  if (!is_more && original<decltype(write)>("write")(setup().log, line.data(), line.size()) < 0) std::abort();
  const bool is_due = !is_more && --control.steps_left == 0;
  if (is_due && control.mode == Mode::kill) {
    kill(control.server, SIGKILL);
    raise(SIGKILL);
  }
  if (is_due && control.mode == Mode::raise_exception) throw std::runtime_error(line);
  while (is_due && control.mode == Mode::pause && control.steps_left <= 0) usleep(1'000);
  return control.mode == Mode::fail_from_now ? control.steps_left <= 0 : is_due && control.mode == Mode::fail_once;
}

template <class File, class... Rest>
auto step(const char* action, const char* target, auto* call, File file, Rest... rest) {
  if (setup().control->mode != Mode::off && fails(action, path_of(file), target)) {
    errno = std::string_view(action) == "remove" ? EIO : ENOSPC;
    return decltype((*call)(file, rest...))(-1);
  }
  return (*call)(file, rest...);
}

}  // namespace

#define STEP(action, target, name, ...)                      \
  static auto* const call = original<decltype(name)>(#name); \
  return step(action, target, call, __VA_ARGS__)

extern "C" {
ssize_t write(int file, const void* bytes, size_t size) { STEP("write", "", write, file, bytes, size); }
ssize_t pwrite64(int file, const void* bytes, size_t size, off64_t at) {
  STEP("write", "", pwrite64, file, bytes, size, at);
}
int fsync(int file) { STEP("sync", "", fsync, file); }
int fdatasync(int file) { STEP("sync", "", fdatasync, file); }
int syncfs(int file) noexcept { STEP("sync all", "", syncfs, file); }
int rename(const char* from, const char* to) noexcept { STEP("name", to, rename, from, to); }
int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) noexcept {
  // As on a file system that has only the plain rename.
  if (std::getenv("FAULTS_PLAIN_RENAME") != nullptr) {
    errno = EINVAL;
    return -1;
  }
  static auto* const real = original<decltype(renameat2)>("renameat2");
  const auto call = [&](const char* source) { return real(from_folder, source, to_folder, to, flags); };
  return step("name", to, &call, from);
}
int link(const char* from, const char* to) noexcept { STEP("name", to, link, from, to); }
int mkdir(const char* path, mode_t mode) noexcept { STEP("make", "", mkdir, path, mode); }
int unlink(const char* path) noexcept { STEP("remove", "", unlink, path); }
int remove(const char* path) noexcept { STEP("remove", "", remove, path); }
}
