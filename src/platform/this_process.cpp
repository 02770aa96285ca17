#include "platform/this_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef MEMOOR_PORTABLE
#include <uv.h>
#endif
#ifdef __APPLE__
#include <crt_externs.h>
#include <malloc/malloc.h>
#define environ (*_NSGetEnviron())
#else
#include <malloc.h>
#endif

#include <array>
#include <climits>
#include <csignal>

namespace memoor {
namespace {

sigset_t signal_set(std::initializer_list<int> numbers) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : numbers) sigaddset(&set, number);
  return set;
}

}  // namespace

int process_id() { return ::getpid(); }
int parent_process_id() { return ::getppid(); }
unsigned current_uid() { return ::getuid(); }

std::optional<Path> executable_path() {
#ifdef MEMOOR_PORTABLE
  std::array<char, PATH_MAX> buffer{};
  size_t size = buffer.size();
  const Path link = uv_exepath(buffer.data(), &size) == 0 ? buffer.data() : "";
#else
  const Path link = "/proc/self/exe";
#endif
  std::error_code error;
  Path path = canonical(link, error);
  return error ? std::nullopt : std::optional(std::move(path));
}

std::vector<std::pair<std::string, std::string>> environment_variables() {
  std::vector<std::pair<std::string, std::string>> variables;
  for (char** item = environ; item != nullptr && *item != nullptr; ++item) {
    const std::string_view line = *item;
    if (const size_t sign = line.find('='); sign != line.npos) {
      variables.emplace_back(line.substr(0, sign), line.substr(sign + 1));
    }
  }
  return variables;
}

void make_new_files_private() { ::umask(0077); }

Result<> daemonize() {
  const pid_t child = ::fork();
  if (child < 0) return file_error("start", "a process");
  if (child > 0) ::_exit(0);
  ::setsid();
  return {};
}

bool is_terminal(int descriptor) { return ::isatty(descriptor) == 1; }

size_t terminal_columns(int descriptor) {
  winsize size{};
  return ::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : SIZE_MAX;
}

void discard_standard_output() { ::dup2(Descriptor(::open("/dev/null", O_WRONLY | O_CLOEXEC)).get(), kStandardOutput); }

bool wait_until(Ready ready, int descriptor, std::chrono::milliseconds timeout) {
  constexpr std::array<short, 3> kEvents = {POLLHUP, POLLIN, POLLIN | POLLOUT};
  pollfd file{.fd = descriptor, .events = kEvents[std::to_underlying(ready)]};
  return ::poll(&file, 1, static_cast<int>(timeout.count())) > 0;
}

void ignore_broken_pipes() { std::signal(SIGPIPE, SIG_IGN); }

StopSignals::StopSignals() {
  const sigset_t both = signal_set({SIGINT, SIGTERM});
  ::pthread_sigmask(SIG_BLOCK, &both, nullptr);
  ignore_broken_pipes();
}

void StopSignals::wait() {
  const sigset_t both = signal_set({SIGINT, SIGTERM}), interrupt = signal_set({SIGINT});
  int received = 0;
  ::sigwait(&both, &received);
  ::pthread_sigmask(SIG_UNBLOCK, &interrupt, nullptr);
}

void StopSignals::send() { ::kill(::getpid(), SIGTERM); }

size_t raise_open_file_limit(size_t wanted) {
#ifdef __APPLE__
  wanted = std::min<size_t>(wanted, OPEN_MAX);  // macOS may refuse more, whatever the hard limit is.
#endif
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  const rlimit raised{std::min<rlim_t>(files.rlim_max, wanted), files.rlim_max};
  return raised.rlim_cur > files.rlim_cur && ::setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur
                                                                                      : files.rlim_cur;
}

void lower_thread_priority() {
#ifdef __APPLE__
  ::pthread_set_qos_class_self_np(QOS_CLASS_UTILITY, 0);
#else
  std::ignore = ::nice(5);  // On Linux this applies to one thread.
#endif
}

void limit_heap_arenas() {
#ifdef __GLIBC__
  // glibc otherwise gives each thread an arena, and other threads cannot use the free memory in it.
  ::mallopt(M_ARENA_MAX, 2);
#endif
}

void return_free_memory() {
#ifdef __GLIBC__
  // After a large block is freed, glibc raises these thresholds and keeps tens of megabytes for each thread.
  constexpr int kKeptBytes = 4 << 20;
  ::mallopt(M_MMAP_THRESHOLD, kKeptBytes);
  ::mallopt(M_TRIM_THRESHOLD, kKeptBytes);
  ::malloc_trim(0);
#elif defined(__APPLE__)
  ::malloc_zone_pressure_relief(nullptr, 0);
#endif
}

}  // namespace memoor
