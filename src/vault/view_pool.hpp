#pragma once

#include <condition_variable>

#include "support/mutex.hpp"
#include "vault/view.hpp"

namespace memoor::vault {

/// A view of the catalog as it was at one moment. It returns to its pool when it is destroyed.
using Snapshot = std::unique_ptr<View, std::function<void(View*)>>;

/// A few connections to the catalog, shared by the reading threads. Any thread may call it.
class ViewPool {
 public:
  /// The views share the folders, the ledger and the clock of the writer's view.
  ViewPool(Path catalog_file, const View& writers_view, const RecentWrites& recent_writes)
      : catalog_file_(std::move(catalog_file)), writers_view_(writers_view), recent_writes_(recent_writes) {}

  /// Waits while all connections are in use.
  Result<Snapshot> take() {
    constexpr size_t kMaxConnections = 6;
    Lock lock(mutex_);
    returned_.wait(lock, [&]() REQUIRES(mutex_) { return in_use_ < kMaxConnections; });
    if (idle_.empty()) {
      auto database = TRY(sql::Database::open(catalog_file_, sql::Durability::rebuildable));
      idle_.push_back(std::make_unique<Connection>(std::move(database), writers_view_));
    }
    ++in_use_;
    Connection* connection = idle_.back().release();
    idle_.pop_back();
    Snapshot snapshot(&connection->view,
                      [this, connection](View*) { give_back(std::unique_ptr<Connection>(connection)); });
    snapshot->use_policy(policy_);
    snapshot->use_recent_writes(recent_writes_);
    lock.unlock();
    TRY(connection->database.run("BEGIN"));
    return snapshot;
  }

  /// Closes the idle views, whose handles on a repository may be out of date.
  void close_idle() {
    const Lock lock(mutex_);
    idle_.clear();
  }

  /// The policy that new snapshots get.
  std::shared_ptr<const Policy> policy() const {
    const Lock lock(mutex_);
    return policy_;
  }

  void set_policy(std::shared_ptr<const Policy> policy) {
    const Lock lock(mutex_);
    policy_ = std::move(policy);
  }

 private:
  struct Connection {
    Connection(sql::Database opened, const View& other) : database(std::move(opened)), view(database, other) {}

    sql::Database database;
    View view;
  };
  void give_back(std::unique_ptr<Connection> connection) {
    const bool reusable = connection->database.run("COMMIT").has_value();
    const Lock lock(mutex_);
    if (reusable) idle_.push_back(std::move(connection));
    --in_use_;
    returned_.notify_one();
  }

  const Path catalog_file_;
  const View& writers_view_;
  const RecentWrites& recent_writes_;

  mutable Mutex mutex_;
  std::condition_variable returned_;
  std::shared_ptr<const Policy> policy_ GUARDED_BY(mutex_);
  std::vector<std::unique_ptr<Connection>> idle_ GUARDED_BY(mutex_);
  size_t in_use_ GUARDED_BY(mutex_) = 0;
};

}  // namespace memoor::vault
