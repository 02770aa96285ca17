#include "memory/write/writer.hpp"

#include <algorithm>

#include "platform/this_process.hpp"
#include "support/log.hpp"

namespace memoor {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Depth = vault::Vault::Depth;

constexpr size_t kMaxGroup = 64;
/// An editor that saves on each keystroke can change a file during a write several times in a row.
constexpr int kAttempts = 10;
/// A burst of writes ends, and other Git programs can work again, after `kPause` with no write or after
/// `kLongestBurst`.
constexpr auto kPause = 25ms;
constexpr auto kLongestBurst = 2s;

}  // namespace

Writer::Writer(vault::Vault& vault, search::Engine& engine, VaultReader& reader)
    : vault_(vault),
      reader_(reader),
      indexer_(vault, engine),
      thread_([this](const std::stop_token& stop) { work(stop); }) {}

Result<> Writer::run(const Job& job, Depth depth) {
  Task task{job, depth};
  Lock lock(mutex_);
  queue_.push_back(&task);
  queued_.notify_one();
  finished_.wait(lock, [&] { return task.done; });
  return task.result;
}

void Writer::scan(const std::stop_token& stop) {
  auto result = catch_exceptions("Reading the vault", [&] {
    return vault_.refresh(Depth::events, stop, FolderWatcher::Coverage::eventual).and_then([&] {
      return indexer_.catch_up();
    });
  });
  const auto began = Clock::now();
  const auto settled = catch_exceptions("Ending a write", [&] { return vault_.settle(); });
  if (result && !settled) result = settled;
  // Git's index is read whole, which in a large vault is slow and takes tens of megabytes.
  if (Clock::now() - began > kPause) return_free_memory();
  const std::string failure = result || stop.stop_requested() ? Message() : result.error().message;
  if (!failure.empty() && failure != failure_) log(LogLevel::error, failure);
  failure_ = failure;
  reader_.report_scan(!failure.empty());
}

Result<> Writer::attempt(std::span<Task* const> tasks) {
  return catch_exceptions("A write", [&]() -> Result<> {
    TRY(vault_.refresh(std::ranges::max(tasks, {}, &Task::depth)->depth));
    for (Task* task : tasks) task->result = task->job(vault_);
    return vault_.publish();
  });
}

void Writer::run_group(std::span<Task* const> tasks) {
  if (attempt(tasks)) return;
  for (Task* const& task : tasks) {
    auto saved = attempt({&task, 1});
    for (int tries = 1; !saved && saved.error().code == Code::revision_conflict && tries < kAttempts; ++tries) {
      saved = attempt({&task, 1});
    }
    if (!saved) task->result = saved;
  }
}

void Writer::work(const std::stop_token& stop) {
  // The engine comes first, so that what the last run knew can be searched while the files are scanned.
  (void)catch_exceptions("Reading the vault", [&] { return indexer_.catch_up(); });
  scan(stop);
  for (auto settled_at = Clock::now();;) {
    Lock lock(mutex_);
    const auto timeout = !failure_.empty() ? 2000ms : vault_.is_settled() ? 200ms : kPause;
    queued_.wait_for(lock, stop, timeout, [&]() REQUIRES(mutex_) { return !queue_.empty(); });
    const auto taken = queue_.begin() + static_cast<ptrdiff_t>(std::min(queue_.size(), kMaxGroup));
    const std::vector<Task*> tasks(queue_.begin(), taken);
    queue_.erase(queue_.begin(), taken);
    lock.unlock();

    if (!tasks.empty()) {
      run_group(tasks);
      lock.lock();
      for (Task* task : tasks) task->done = true;
      finished_.notify_all();
      lock.unlock();
    }
    const bool is_burst = !tasks.empty() || (notice_.use_count() > 1 && !vault_.is_settled());
    if (is_burst && Clock::now() - settled_at < kLongestBurst) continue;
    scan(stop);
    settled_at = Clock::now();
    if (tasks.empty() && stop.stop_requested()) return;
  }
}

}  // namespace memoor
