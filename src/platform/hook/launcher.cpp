#include "platform/hook/launcher.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <map>
#include <optional>

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS declares it nowhere

namespace memoor {
namespace {

using Clock = std::chrono::system_clock;

constexpr std::chrono::milliseconds kHookTime{900};
constexpr size_t kMaxInputBytes = size_t{8} << 20;

/// Reads and writes until a deadline.
class TimedStreams {
 public:
  Clock::time_point deadline() const { return deadline_; }

  /// Nothing if the time ran out, or if there is too much.
  std::optional<std::string> read_to_end(int descriptor) const {
    std::string bytes;
    for (std::array<char, 16'384> buffer{}; bytes.size() <= kMaxInputBytes && wait_for(descriptor, POLLIN);) {
      const ssize_t count = ::read(descriptor, buffer.data(), buffer.size());
      if (count <= 0) return bytes;
      bytes.append(buffer.data(), static_cast<size_t>(count));
    }
    return std::nullopt;
  }

  void write_all(int socket, std::string_view bytes) const {
    while (!bytes.empty() && wait_for(socket, POLLOUT)) {
      const ssize_t count = ::send(socket, bytes.data(), bytes.size(), MSG_DONTWAIT);
      if (count < 0 && errno != EAGAIN) return;
      if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
    }
  }

 private:
  bool wait_for(int descriptor, short event) const {
    const auto left = std::chrono::duration_cast<std::chrono::milliseconds>(deadline_ - Clock::now()).count();
    pollfd file{.fd = descriptor, .events = event};
    return left > 0 && ::poll(&file, 1, static_cast<int>(left)) > 0;
  }

  Clock::time_point deadline_ = Clock::now() + kHookTime;
};

std::string variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is one thread
  return value != nullptr ? value : "";
}

std::string escaped(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string encoded;
  for (const unsigned char byte : text) encoded += {'%', kDigits[byte / 16], kDigits[byte % 16]};
  return encoded;
}

/// Gives -1 if nothing listens. It changes the working folder meanwhile, since a socket's path must be short.
int connect_in(const std::filesystem::path& folder, const std::string& name) {
  std::error_code error;
  const auto before = std::filesystem::current_path(error);
  if (current_path(folder, error); error) return -1;
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(static_cast<char*>(address.sun_path), sizeof address.sun_path - 1);
  int socket = ::socket(AF_UNIX, SOCK_STREAM, 0);
  // A server that has stopped accepting must not hold the hook up.
  ::fcntl(socket, F_SETFL, O_NONBLOCK);
  if (::connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    ::close(std::exchange(socket, -1));
  current_path(before, error);
  return socket;
}

/// The usual home. A wrong guess finds no link, and costs only time.
std::filesystem::path usual_home() {
  if (std::string named = variable("MEMOOR_HOME"); !named.empty()) return named;
  const std::string data = variable("XDG_DATA_HOME");
  return (data.empty() ? variable("HOME") + "/.local/share" : data) + "/memoor";
}

/// The body of the reply. Empty if no server took the call, or if the words need the main program.
std::optional<std::string> ask_server(const TimedStreams& streams, const std::vector<std::string>& words,
                                      const std::string& input) {
  std::map<std::string, std::string> options = {
      {"--home", usual_home()}, {"--vault", variable("MEMOOR_VAULT")}, {"--as", ""}, {"--event", ""}};
  if (words.size() % 2 != 1 || !variable("MEMOOR_URL").empty() || !variable("MEMOOR_TOKEN").empty()) return "";
  for (size_t at = 1; at < words.size(); at += 2) {
    if (!options.contains(words[at])) return "";
    options[words[at]] = words[at + 1];
  }
  const int socket =
      connect_in(std::filesystem::path(options["--home"]) / "state/run", hook_link_name(options["--vault"]));
  if (socket < 0) return "";
  std::error_code ignored;
  streams.write_all(socket, "POST /v1/hooks/" + escaped(words.front()) + "?as=" + escaped(options["--as"]) +
                                "&event=" + escaped(options["--event"]) +
                                "&folder=" + escaped(std::filesystem::current_path(ignored).string()) +
                                " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: " +
                                std::to_string(input.size()) + "\r\n\r\n" + input);
  auto reply = streams.read_to_end(socket);
  ::close(socket);
  if (const size_t end = reply ? reply->find("\r\n\r\n") : std::string::npos; reply && end != std::string::npos)
    reply->erase(0, end + 4);
  return reply;
}

/// All that the program prints. It goes on after the deadline, so that a late prompt is still kept.
std::optional<std::string> ask_program(const TimedStreams& streams, const std::string& program,
                                       std::vector<std::string> words, const std::string& input) {
  const auto deadline = std::chrono::duration_cast<std::chrono::milliseconds>(streams.deadline().time_since_epoch());
  words.insert(words.begin(), {program, kDeliverHookCommand, kDeadlineOption, std::to_string(deadline.count())});
  std::vector<char*> arguments(words.size() + 1);
  for (size_t at = 0; at < words.size(); ++at) arguments[at] = words[at].data();
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) return "Memoor could not open a socket.";
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    ::posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  // An agent may end the hook's whole process group.
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = ::posix_spawnp(&child, program.c_str(), &actions, &attributes, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
  ::close(ends[1]);
  if (error != 0) return "Could not run " + program + ": " + std::generic_category().message(error) + ".";
  streams.write_all(ends[0], input);
  ::shutdown(ends[0], SHUT_WR);
  return streams.read_to_end(ends[0]);
}

}  // namespace

std::string hook_link_name(const std::string& vault) {
  return vault.empty() ? "hooks" : "hooks-" + std::to_string(std::hash<std::string>()(vault));
}

void run_hook(const std::string& program, const std::vector<std::string>& words) {
  std::signal(SIGPIPE, SIG_IGN);
  const TimedStreams streams;
  const auto input = streams.read_to_end(STDIN_FILENO);
  std::optional<std::string> reply = "A hook's input must end in time, and have at most 8 MiB.";
  if (input) reply = ask_server(streams, words, *input);
  if (input && reply == "") reply = ask_program(streams, program, words, *input);

  // The answer is the last line, unless that is an error. All else is for a person.
  std::string text = reply.value_or("Memoor did not answer in time, so this turn goes on without its notes.");
  while (text.ends_with('\n')) text.pop_back();
  const size_t last_line = text.rfind('\n') + 1;
  std::string answer = text.substr(last_line);
  const bool is_answer = answer.starts_with('{') && answer.ends_with('}') && !answer.starts_with(R"({"error")");
  if (is_answer) text.resize(last_line);
  if (!text.empty()) std::fputs((text + "\n").c_str(), stderr);
  std::puts(is_answer ? answer.c_str() : "{}");
}

}  // namespace memoor
