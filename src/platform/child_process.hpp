#pragma once

// The one way to run another program. No shell is involved.

#include <map>
#include <stop_token>
#include <vector>

#include "platform/files.hpp"

namespace memoor {

struct ProcessOptions {
  /// The program, which `find_program` looks up, and its arguments.
  std::vector<std::string> command;
  /// Changes to this process's environment. A name without a value is removed.
  std::map<std::string, std::optional<std::string>> environment;
  std::string_view input;
  /// Descriptors for standard output and standard error. A stream without one is captured in the result.
  std::optional<int> output, errors;
  /// The child gets this as descriptor 3. It inherits no other open file.
  const Descriptor* inherited = nullptr;
  /// In a session of its own the child has no terminal, and the signals below also reach the processes that it starts.
  bool new_session = false;
  /// After the timeout, or on a stop request, the child gets SIGTERM. Two seconds later it gets SIGKILL.
  std::optional<std::chrono::milliseconds> timeout;
  std::stop_token stop;
  /// Whether the child reads this process's standard input, in place of `input`.
  bool shares_input = false;
};

struct ProcessResult {
  /// Why the program could not be started, if it could not.
  std::error_code start_error;
  /// The exit status, or 128 after a signal. Unset if the program was not started, timed out or was stopped.
  std::optional<int> status;
  std::string output, errors;
};

/// Runs a program, with default signal handling, and waits for it. It does not wait for processes that the program
/// leaves behind. It fails only if the streams cannot be set up or read.
Result<ProcessResult> run_process(const ProcessOptions& options);

/// The absolute path of an executable file. A name without a slash is looked up in PATH. Links are not resolved.
std::optional<Path> find_program(const std::string& name);

struct Pipe {
  Descriptor read_end, write_end;
};
Result<Pipe> open_pipe();

}  // namespace memoor
