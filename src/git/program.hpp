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
  /// Added to this process's own.
  std::map<std::string, std::string> variables;
  /// It is ended, with all that it started, after this long or when asked to stop.
  std::chrono::seconds limit = std::chrono::minutes(10);
  std::stop_token stop;
  /// If set, Git and all that it starts keep this open, and so hold its lock even if this process is killed.
  const Descriptor* lock = nullptr;
};

struct Transcript {
  int status = 0;
  std::string output;
  std::string complaints;
};

/// Runs Git in a work tree, in English, with no shell and no terminal to ask on, and with its writes synced. Fails only
/// if it could not be run to its end.
Result<Transcript> try_program(const Path& folder, const Invocation& invocation);

/// Gives the output, and fails with Git's own words unless the status is 0. Those may quote a remote's address.
Result<std::string> run_program(const Path& folder, const Invocation& invocation);

/// Runs a command that packs or drops objects. If this process is killed, the command goes on, and `await_cleaning` in
/// the next one waits for it.
Result<> run_cleaning(const Path& folder, const Path& git_folder, Invocation invocation);

/// Comes before a process first changes a repository: a running `gc --prune=now` would drop the objects of a new write.
Result<> await_cleaning(const Path& git_folder);

}  // namespace memoor::git
