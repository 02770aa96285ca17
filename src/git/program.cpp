#include "git/program.hpp"

#include <array>

#include "git/repository.hpp"
#include "platform/child_process.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace memoor::git {
namespace {

using namespace std::chrono_literals;

/// Git sets these for a hook. If Memoor runs inside one, they would point Git at the wrong repository.
constexpr std::array kRepositoryVariables = {
    "GIT_DIR",        "GIT_WORK_TREE",        "GIT_INDEX_FILE",
    "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE"};

Result<Descriptor> take_gc_lock(const Path& git_folder) {
  const Path file = scratch_in(git_folder) / "cleaning";
  if (auto lock = TRY(try_lock_file(file))) return *std::move(lock);
  log(LogLevel::info, "Waiting for Git, which is still cleaning up for an earlier Memoor process.");
  if (auto lock = TRY(try_lock_file(file, 2min))) return *std::move(lock);
  return fail(Code::unavailable,
              msg("git.cleaning_up", "Git is still cleaning up {} for an earlier Memoor process.", git_folder.string()),
              msg("git.wait_for_cleanup", "Try again when it has finished, or end it."));
}

}  // namespace

Result<ProgramResult> try_program(const Path& folder, const Invocation& invocation) {
  ProcessOptions options{.command = {"git", "-C", folder, "-c", "core.fsync=all", "-c", "core.fsyncMethod=fsync"},
                         .environment = {invocation.variables.begin(), invocation.variables.end()},
                         .input = invocation.input,
                         .inherited = invocation.lock,
                         .new_session = true,
                         .timeout = invocation.limit,
                         .stop = invocation.stop};
  options.command.append_range(invocation.arguments);
  options.environment.insert({{"GIT_TERMINAL_PROMPT", "0"}, {"GCM_INTERACTIVE", "never"}, {"LC_ALL", "C"}});
  for (const char* name : kRepositoryVariables) options.environment.try_emplace(name);
  ProcessResult result = TRY(run_process(options));
  if (result.status) return ProgramResult{*result.status, std::move(result.output), std::move(result.errors)};
  if (result.start_error) {
    return fail(Code::unavailable,
                msg("git.cannot_run", "Could not run `git`: {}.", system_message(result.start_error)),
                msg("git.install", "Install Git, and put it on the server's PATH."));
  }
  if (invocation.stop.stop_requested()) return fail(Code::unavailable, msg("common.stopping", "Memoor is stopping."));
  return fail(Code::unavailable, msg("git.timed_out", "Git did not finish in {} seconds.", invocation.limit.count()),
              msg("common.try_again", "Try again."));
}

Result<std::string> run_program(const Path& folder, const Invocation& invocation) {
  ProgramResult result = TRY(try_program(folder, invocation));
  if (result.status == 0) return std::move(result.output);
  return fail(Code::storage_failed, msg("git.program_failed", "Git failed: {}", truncate(trim(result.errors), 1'000)));
}

Result<> run_gc(const Path& folder, const Path& git_folder, Invocation invocation) {
  const Descriptor lock = TRY(take_gc_lock(git_folder));
  invocation.lock = &lock;
  const auto output = run_program(folder, invocation);
  // Closing the descriptor is not enough if a hook has left a program running.
  unlock_file(lock);
  return output.transform([](const std::string&) {});
}

Result<> wait_for_gc(const Path& git_folder) {
  return take_gc_lock(git_folder).transform([](const Descriptor&) {});
}

}  // namespace memoor::git
