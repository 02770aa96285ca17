#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <thread>
#include <vector>

#include "support/error.hpp"
#include "support/mutex.hpp"

namespace memoor::http {

/// Runs each job at once, on a spare thread or a new one, so that no job waits behind one that blocks.
class WorkerPool {
 public:
  using Job = std::function<void()>;

  /// A thread ends once it has had no job for `idle_timeout`.
  explicit WorkerPool(std::chrono::milliseconds idle_timeout) : idle_timeout_(idle_timeout) {}

  /// Waits for the jobs that are running.
  ~WorkerPool();

  /// `unavailable` if the system gives no more threads.
  Result<> run(Job job);

  size_t threads() const;

 private:
  struct Worker {
    Job job;
    std::condition_variable wake;
    std::jthread thread;
  };
  using WorkerIterator = std::list<Worker>::iterator;

  void work(WorkerIterator worker);

  std::chrono::milliseconds idle_timeout_;
  mutable Mutex mutex_;
  std::condition_variable retired_;
  std::list<Worker> workers_ GUARDED_BY(mutex_);
  /// A stack of idle workers. Reusing the newest lets the others time out under a light load.
  std::vector<WorkerIterator> idle_ GUARDED_BY(mutex_);
  bool stopping_ GUARDED_BY(mutex_) = false;
  /// A thread cannot join itself, so each worker that ends joins the previous one.
  std::jthread last_retired_ GUARDED_BY(mutex_);
};

}  // namespace memoor::http
