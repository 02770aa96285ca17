#pragma once

#include <thread>

#include "platform/this_process.hpp"
#include "support/mutex.hpp"

namespace memoor::cli {

/// Turns Ctrl-C and SIGTERM into a stop request, so that a command can remove its temporary files. A second Ctrl-C ends
/// the process at once. Make it before any thread starts.
class Interruption {
 public:
  Interruption() = default;
  Interruption(const Interruption&) = delete;
  ~Interruption() { StopSignals::send(); }

  std::stop_token token() const { return source_.get_token(); }

 private:
  StopSignals signals_;
  std::stop_source source_;
  std::jthread waiter_{[this](const std::stop_token& ended) {
    signals_.wait();
    source_.request_stop();
    // This thread is now the only one that takes Ctrl-C.
    while (interruptible_sleep(std::chrono::hours(1), ended)) {
    }
  }};
};

}  // namespace memoor::cli
