#include "git/program.hpp"

#include <spawn.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "git/repository.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

extern char** environ;

namespace memoor::git {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Set inside a hook, where they would lead Git to another repository than the one meant.
constexpr auto kRedirections =
    std::to_array<std::string_view>({"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
                                     "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE"});

std::vector<std::string> environment_with(std::map<std::string, std::string> variables) {
  variables.insert({{"GIT_TERMINAL_PROMPT", "0"}, {"GCM_INTERACTIVE", "never"}, {"LC_ALL", "C"}});
  std::vector<std::string> lines;
  for (char** line = environ; *line != nullptr; ++line) {
    const std::string name(split(*line, '=').front());
    if (!variables.contains(name) && !std::ranges::contains(kRedirections, name)) lines.emplace_back(*line);
  }
  for (const auto& [name, value] : variables) lines.push_back(fmt("{}={}", name, value));
  return lines;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

/// A file in memory. Unlike a pipe it never fills up, and a child that lingers does not keep its reader waiting.
Result<Descriptor> stream_of(std::string_view bytes) {
  Descriptor file(::memfd_create("git", MFD_CLOEXEC));
  if (file && ::pwrite(file.get(), bytes.data(), bytes.size(), 0) == std::ssize(bytes)) return file;
  return file_error("prepare", "Git's input and output");
}

Result<std::string> contents_of(const Descriptor& stream) {
  ::lseek(stream.get(), 0, SEEK_SET);
  return read_all(stream.get(), "Git's output");
}

Result<pid_t> start(const Path& folder, const Invocation& invocation, std::span<const Descriptor, 3> streams) {
  std::vector<std::string> words = {"git", "-C", folder, "-c", "core.fsync=all", "-c", "core.fsyncMethod=fsync"};
  words.append_range(invocation.arguments);
  auto environment = environment_with(invocation.variables);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; const Descriptor& stream : streams) {
    posix_spawn_file_actions_adddup2(&actions, stream.get(), number++);
  }
  if (invocation.lock) posix_spawn_file_actions_adddup2(&actions, invocation.lock->get(), STDERR_FILENO + 1);
  // The server's threads block and ignore signals, which Git must not inherit.
  sigset_t none, all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  const int status =
      posix_spawnp(&child, "git", &actions, &attributes, pointers_to(words).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (status == 0) return child;
  return fail(Code::unavailable, fmt("Could not run `git`: {}.", std::generic_category().message(status)),
              "Install Git, and put it on the server's PATH.");
}

/// The status of a child that ends before `give_up` says so.
std::optional<int> await(pid_t child, const auto& give_up) {
  for (auto pause = 500us; !give_up(); pause = std::min(pause + pause / 4, 50'000us)) {
    int status = 0;
    if (::waitpid(child, &status, WNOHANG) == child) return WIFEXITED(status) ? WEXITSTATUS(status) : 128;
    std::this_thread::sleep_for(pause);
  }
  return std::nullopt;
}

Result<Descriptor> take_cleaning_lock(const Path& git_folder) {
  const Path file = scratch_in(git_folder) / "cleaning";
  if (auto lock = TRY(try_lock_file(file))) return *std::move(lock);
  log(LogLevel::info, "Waiting for Git, which is still cleaning up for an earlier Memoor process.");
  if (auto lock = TRY(try_lock_file(file, 2min))) return *std::move(lock);
  return fail(Code::unavailable, fmt("Git is still cleaning up {} for an earlier Memoor process.", git_folder.string()),
              "Try again when it has finished, or end it.");
}

}  // namespace

Result<Transcript> try_program(const Path& folder, const Invocation& invocation) {
  Descriptor input = TRY(stream_of(invocation.input)), output = TRY(stream_of({})), complaints = TRY(stream_of({}));
  const std::array streams = {std::move(input), std::move(output), std::move(complaints)};
  const pid_t child = TRY(start(folder, invocation, streams));
  auto deadline = Clock::now() + invocation.limit;
  if (const auto status = await(child, [&] { return invocation.stop.stop_requested() || Clock::now() > deadline; })) {
    Transcript transcript{*status, TRY(contents_of(streams[1]))};
    transcript.complaints = TRY(contents_of(streams[2]));
    return transcript;
  }
  // Asked first, so that it removes its lock files.
  ::kill(-child, SIGTERM);
  deadline = Clock::now() + 2s;
  if (!await(child, [&] { return Clock::now() > deadline; })) {
    ::kill(-child, SIGKILL);
    ::waitpid(child, nullptr, 0);
  }
  if (invocation.stop.stop_requested()) return fail(Code::unavailable, "Memoor is stopping.");
  return fail(Code::unavailable, fmt("Git did not finish in {} seconds.", invocation.limit.count()), "Try again.");
}

Result<std::string> run_program(const Path& folder, const Invocation& invocation) {
  Transcript transcript = TRY(try_program(folder, invocation));
  if (transcript.status == 0) return std::move(transcript.output);
  return fail(Code::storage_failed, fmt("Git failed: {}", truncate(trim(transcript.complaints), 1'000)));
}

Result<> run_cleaning(const Path& folder, const Path& git_folder, Invocation invocation) {
  const Descriptor lock = TRY(take_cleaning_lock(git_folder));
  invocation.lock = &lock;
  const auto said = run_program(folder, invocation);
  // Closing it is not enough if a hook has left a program running.
  ::flock(lock.get(), LOCK_UN);
  TRY(said);
  return {};
}

Result<> await_cleaning(const Path& git_folder) {
  TRY(take_cleaning_lock(git_folder));
  return {};
}

}  // namespace memoor::git
