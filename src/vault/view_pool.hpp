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
  ViewPool(Path catalog_file, PerRepo<Path> folders, PrivacyLedger& ledger, const WallClock& clock,
           const RecentWrites& recent_writes)
      : catalog_file_(std::move(catalog_file)),
        folders_(std::move(folders)),
        ledger_(ledger),
        clock_(clock),
        recent_writes_(recent_writes) {}

  /// Waits while all connections are in use.
  Result<Snapshot> take();
  /// Closes the idle views, whose handles on a repository may be out of date.
  void close_idle();

  /// The policy that new snapshots get.
  std::shared_ptr<const Policy> policy() const;
  void set_policy(std::shared_ptr<const Policy> policy);

 private:
  struct Connection {
    Connection(sql::Database opened, const PerRepo<Path>& folders, PrivacyLedger& ledger, const WallClock& clock)
        : database(std::move(opened)), view(database, folders, ledger, clock) {}

    sql::Database database;
    View view;
  };
  void give_back(std::unique_ptr<Connection> connection);

  const Path catalog_file_;
  const PerRepo<Path> folders_;
  PrivacyLedger& ledger_;
  const WallClock& clock_;
  const RecentWrites& recent_writes_;

  mutable Mutex mutex_;
  std::condition_variable returned_;
  std::shared_ptr<const Policy> policy_ GUARDED_BY(mutex_);
  std::vector<std::unique_ptr<Connection>> idle_ GUARDED_BY(mutex_);
  size_t in_use_ GUARDED_BY(mutex_) = 0;
};

}  // namespace memoor::vault
