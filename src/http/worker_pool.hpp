#pragma once

#include <functional>
#include <list>
#include <thread>
#include <utility>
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
  ~WorkerPool() {
    Lock lock(mutex_);
    stopping_ = true;
    for (Worker& worker : workers_) worker.wake.notify_one();
    retired_.wait(lock, [this]() REQUIRES(mutex_) { return workers_.empty(); });
  }

  /// `unavailable` if the system gives no more threads.
  Result<> run(Job job) {
    const Lock lock(mutex_);
    if (idle_.empty()) {
      const auto worker = workers_.emplace(workers_.end());
      try {
        worker->thread = std::jthread([this, worker] { work(worker); });
      } catch (const std::system_error&) {
        workers_.erase(worker);
        return fail(Code::unavailable, msg("http.no_thread", "The server cannot start another thread."),
                    msg("common.try_in_a_moment", "Try again in a moment."));
      }
      idle_.push_back(worker);
    }
    idle_.back()->job = std::move(job);
    idle_.back()->wake.notify_one();
    idle_.pop_back();
    return {};
  }

  size_t threads() const {
    const Lock lock(mutex_);
    return workers_.size();
  }

 private:
  struct Worker {
    Job job;
    std::condition_variable wake;
    std::jthread thread;
  };
  using WorkerIterator = std::list<Worker>::iterator;

  void work(WorkerIterator worker) {
    std::jthread previous;
    Lock lock(mutex_);
    while (worker->job) {
      lock.unlock();
      std::exchange(worker->job, nullptr)();
      lock.lock();
      idle_.push_back(worker);
      worker->wake.wait_for(lock, idle_timeout_, [&]() REQUIRES(mutex_) { return worker->job || stopping_; });
    }
    std::erase(idle_, worker);
    previous = std::exchange(last_retired_, std::move(worker->thread));
    workers_.erase(worker);
    retired_.notify_one();
  }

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
