#pragma once

// This process: its identity, standard streams, signals and resources.

#include <vector>

#include "platform/files.hpp"

namespace memoor {

int process_id();
int parent_process_id();
unsigned current_uid();

/// The file that this process was started from, if it still exists.
std::optional<Path> executable_path();

/// Every name and value in the environment, in the system's order.
std::vector<std::pair<std::string, std::string>> environment_variables();

/// Sets the umask so that other users cannot read any file that this process or its children create.
void make_new_files_private();

/// Goes on in a child process with a session of its own, and ends the original one. Call it before any thread starts.
Result<> daemonize();

inline constexpr int kStandardInput = 0, kStandardOutput = 1, kStandardError = 2;

bool is_terminal(int descriptor);
/// SIZE_MAX if the descriptor is not a terminal, or its width is unknown.
size_t terminal_columns(int descriptor);

/// Sends all further standard output to /dev/null.
void discard_standard_output();

/// `closed` means that the other end of a pipe or socket has been closed. That also ends the other two waits.
enum class Ready { closed, to_read, to_read_or_write };
/// Gives false if the descriptor is not ready after `timeout`.
bool wait_until(Ready ready, int descriptor, std::chrono::milliseconds timeout);

/// Makes a write to a closed pipe fail, where it would otherwise end the process.
void ignore_broken_pipes();

/// Blocks SIGINT and SIGTERM in this thread and the threads that it starts, so that a server can shut down cleanly.
/// It also calls `ignore_broken_pipes`.
class StopSignals {
 public:
  StopSignals();
  /// Waits for one of the two signals. After that, a second Ctrl-C ends the process at once.
  void wait();
  /// Ends `wait`, from any thread.
  static void send();
};

/// Raises the limit on open files towards `wanted`, and gives the limit that then applies.
size_t raise_open_file_limit(size_t wanted);

/// Lets other threads run before the calling one.
void lower_thread_priority();

/// Makes threads share their free memory. Call it before any thread starts.
void limit_heap_arenas();

/// Returns freed memory to the system after a burst of work. It takes a few milliseconds.
void return_free_memory();

}  // namespace memoor
