#pragma once

// The `git` program, for what libgit2 cannot do: reaching remotes with the user's keys and helpers, and packing.

#include <chrono>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "platform/files.hpp"

namespace memoor::git {

struct Invocation {
  std::vector<std::string> arguments;
  std::string input;
  /// Added to this process's environment.
  std::map<std::string, std::string> variables;
  /// Git and its child processes are ended after this long, or on a stop request.
  std::chrono::seconds limit = std::chrono::minutes(10);
  std::stop_token stop;
  /// If set, Git and its child processes inherit this lock, so it stays held even if this process is killed.
  const Descriptor* lock = nullptr;
};

struct ProgramResult {
  int status = 0;
  std::string output;
  std::string errors;
};

/// Runs Git in a work tree, in English, with no shell and no terminal to ask on, and with its writes synced. Fails only
/// if Git could not be started, timed out or was stopped.
Result<ProgramResult> try_program(const Path& folder, const Invocation& invocation);

/// Gives the output. If the status is not 0, it fails with Git's message, which may quote a remote's address.
Result<std::string> run_program(const Path& folder, const Invocation& invocation);

/// Runs a command that packs or drops objects. If this process is killed, the command goes on, and `wait_for_gc` in
/// the next Memoor process waits for it.
Result<> run_gc(const Path& folder, const Path& git_folder, Invocation invocation);

/// Call this before the first change to a repository: a running `gc --prune=now` would drop the objects of a new write.
Result<> wait_for_gc(const Path& git_folder);

}  // namespace memoor::git
