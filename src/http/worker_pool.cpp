#include "http/worker_pool.hpp"

#include <utility>

namespace memoor::http {

WorkerPool::~WorkerPool() {
  Lock lock(mutex_);
  stopping_ = true;
  for (Worker& worker : workers_) worker.wake.notify_one();
  retired_.wait(lock, [this]() REQUIRES(mutex_) { return workers_.empty(); });
}

Result<> WorkerPool::run(Job job) {
  const Lock lock(mutex_);
  if (idle_.empty()) {
    const auto worker = workers_.emplace(workers_.end());
    try {
      worker->thread = std::jthread([this, worker] { work(worker); });
    } catch (const std::system_error&) {
      workers_.erase(worker);
      return fail(Code::unavailable, "The server cannot start another thread.", "Try again in a moment.");
    }
    idle_.push_back(worker);
  }
  idle_.back()->job = std::move(job);
  idle_.back()->wake.notify_one();
  idle_.pop_back();
  return {};
}

size_t WorkerPool::threads() const {
  const Lock lock(mutex_);
  return workers_.size();
}

void WorkerPool::work(WorkerIterator worker) {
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

}  // namespace memoor::http
