#pragma once

#include <deque>
#include <thread>

#include "memory/vault_reader.hpp"
#include "memory/write/indexer.hpp"

namespace memoor {

/// The only thread that changes the vault. It commits the queued jobs as one group. Between groups it scans for changes
/// that other programs have made to the files.
class Writer {
 public:
  Writer(vault::Vault& vault, search::Engine& engine, VaultReader& reader);

  /// Returns once what the job staged is saved. A job that fails must have staged nothing. If its group fails, a job is
  /// run again on its own, so it must recognise its own work.
  using Job = std::function<Result<>(vault::Vault&)>;
  Result<> run(const Job& job, vault::Vault::Depth depth = vault::Vault::Depth::events);

  /// Returns once every earlier job has ended, and the catalog has what other programs did to the files.
  Result<> refresh(vault::Vault::Depth depth = vault::Vault::Depth::events) {
    return run([](vault::Vault&) { return Result<>(); }, depth);
  }

  /// Announces a job. While the result exists, the writer does not end a burst of writes. Ending a burst rewrites Git's
  /// index, and the announced job would have to wait for that.
  using Notice = std::shared_ptr<void>;
  Notice expect_job() const { return notice_; }

  /// For a job that needs the engine to match the catalog. After a failure, the engine otherwise lags until the next
  /// scan.
  Result<> catch_up_engine() { return indexer_.catch_up(); }

 private:
  struct Task {
    const Job& job;
    vault::Vault::Depth depth;
    Result<> result;
    bool done = false;
  };

  void work(const std::stop_token& stop);
  void scan(const std::stop_token& stop);
  Result<> attempt(std::span<Task* const> tasks);
  void run_group(std::span<Task* const> tasks);

  vault::Vault& vault_;
  VaultReader& reader_;
  Indexer indexer_;
  /// Why the last scan failed; empty if it did not.
  std::string failure_;
  const Notice notice_ = std::make_shared<bool>();

  Mutex mutex_;
  std::condition_variable_any queued_;
  std::condition_variable finished_;
  std::deque<Task*> queue_ GUARDED_BY(mutex_);
  std::jthread thread_;
};

}  // namespace memoor
