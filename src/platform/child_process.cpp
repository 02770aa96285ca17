#include "platform/child_process.hpp"

// We poll for the child's end, because Boost's own ways to wait need a recent Linux, or a SIGCHLD handler that would
// interrupt other threads. Only the process handle that PIPEFORK selects compiles without both in Boost 1.91.
#define BOOST_PROCESS_V2_DISABLE_PIDFD_OPEN
#define BOOST_PROCESS_V2_DISABLE_SIGNALSET
#define BOOST_PROCESS_V2_PIPEFORK
#define BOOST_PROCESS_USE_STD_FS

#include <boost/asio/io_context.hpp>
#include <boost/process/v2/posix/vfork_launcher.hpp>
#include <boost/process/v2/process.hpp>
#include <boost/process/v2/stdio.hpp>
#include <sys/mman.h>

#include <csignal>
#include <thread>

#include "platform/this_process.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

namespace bp = boost::process::v2;
using namespace std::chrono_literals;

constexpr int kInheritedNumber = 3;

#ifdef MEMOOR_PORTABLE
// On macOS the child of `vfork` shares no memory, and so could not report that its program failed to start.
using Launcher = bp::posix::default_launcher;
#else
// `fork` would copy the page tables of a large server.
using Launcher = bp::posix::vfork_launcher;
#endif

/// A file for one of the child's streams. Unlike a pipe it never fills up, a process left behind cannot keep its reader
/// waiting, and the child can still write after this process has been killed.
Result<Descriptor> create_stream_file() {
#ifdef MEMOOR_PORTABLE
  return create_temporary_file();
#else
  if (Descriptor file(::memfd_create("memoor", MFD_CLOEXEC)); file) return file;
  return file_error("create", "a temporary file");
#endif
}

Result<std::string> read_stream_file(const Descriptor& file) {
  ::lseek(file.get(), 0, SEEK_SET);
  return read_all(file.get(), "a program's output");
}

std::vector<std::string> environment_lines(const ProcessOptions& options) {
  auto variables = options.environment;
  for (const auto& [name, value] : environment_variables()) variables.emplace(name, value);
  std::vector<std::string> lines;
  for (const auto& [name, value] : variables) {
    if (value) lines.push_back(fmt("{}={}", name, *value));
  }
  return lines;
}

std::vector<const char*> null_terminated(const std::vector<std::string>& words) {
  std::vector<const char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](const std::string& word) { return word.c_str(); });
  return pointers;
}

/// A Boost.Process initializer. It runs in the child between `vfork` and `exec`, so it makes only system calls.
struct ChildSetup {
  const ProcessOptions& options;

  boost::system::error_code on_setup(auto& launcher, const auto&...) const {
    if (options.inherited) launcher.fd_whitelist.push_back(kInheritedNumber);
    return {};
  }

  boost::system::error_code on_exec_setup(const auto&...) const {
    if (options.new_session) ::setsid();
    if (options.inherited) ::dup2(options.inherited->get(), kInheritedNumber);
    // `dup2` leaves close-on-exec set on a descriptor that already has the right number.
    for (int number = 0; number <= kInheritedNumber; ++number) ::fcntl(number, F_SETFD, 0);
    // The server blocks some signals and ignores others.
    for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    return {};
  }
};

/// Gives false if the child is still running after the timeout or a stop request.
bool wait_for_exit(bp::process& child, std::optional<std::chrono::milliseconds> timeout, const std::stop_token& stop) {
  const auto start = std::chrono::steady_clock::now();
  boost::system::error_code ignored;
  for (auto pause = 500us; !stop.stop_requested(); pause = std::min(pause + pause / 4, 50'000us)) {
    if (!child.running(ignored)) return true;
    if (timeout && std::chrono::steady_clock::now() - start > *timeout) break;
    std::this_thread::sleep_for(pause);
  }
  return false;
}

}  // namespace

Result<ProcessResult> run_process(const ProcessOptions& options) {
  const auto program = find_program(options.command.front());
  if (!program) return ProcessResult{std::make_error_code(std::errc::no_such_file_or_directory)};
  const Descriptor input = TRY(create_stream_file());
  const Descriptor output = TRY(create_stream_file());
  const Descriptor errors = TRY(create_stream_file());
  TRY(write_all(input.get(), "a program's input", options.input));
  ::lseek(input.get(), 0, SEEK_SET);

  const auto lines = environment_lines(options);
  auto arguments = null_terminated(options.command), environment = null_terminated(lines);
  Launcher launcher;
  launcher.env = environment.data();
  boost::asio::io_context context;
  boost::system::error_code error;
  bp::process child =
      launcher(context, error, *program, arguments.data(),
               bp::process_stdio{options.shares_input ? kStandardInput : input.get(),
                                 options.output.value_or(output.get()), options.errors.value_or(errors.get())},
               ChildSetup{options});
  if (error) return ProcessResult{{error.value(), std::generic_category()}};

  ProcessResult result;
  if (wait_for_exit(child, options.timeout, options.stop)) {
    const int status = child.native_exit_code();
    result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128;
    result.output = TRY(read_stream_file(output));
    result.errors = TRY(read_stream_file(errors));
    return result;
  }
  // SIGTERM lets Git remove its lock files.
  const pid_t target = options.new_session ? -child.id() : child.id();
  ::kill(target, SIGTERM);
  if (!wait_for_exit(child, 2s, {})) {
    ::kill(target, SIGKILL);
    child.wait(error);
  }
  return result;
}

std::optional<Path> find_program(const std::string& name) {
  const std::string folders = name.contains('/') ? "." : get_env("PATH").value_or("/bin:/usr/bin");
  std::error_code ignored;
  for (const std::string_view folder : split(folders, ':')) {
    Path path = std::filesystem::absolute(Path(folder) / name, ignored);
    if (is_regular_file(path, ignored) && !access_error(path, Access::execute)) return path;
  }
  return std::nullopt;
}

Result<Pipe> open_pipe() {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) return file_error("open", "a pipe");
  return Pipe{Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace memoor
