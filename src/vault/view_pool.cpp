#include "vault/view_pool.hpp"

namespace memoor::vault {

Result<Snapshot> ViewPool::take() {
  constexpr size_t kMaxConnections = 6;
  Lock lock(mutex_);
  returned_.wait(lock, [&]() REQUIRES(mutex_) { return in_use_ < kMaxConnections; });
  if (idle_.empty()) {
    auto database = TRY(sql::Database::open(catalog_file_, sql::Durability::rebuildable));
    idle_.push_back(std::make_unique<Connection>(std::move(database), folders_, ledger_, clock_));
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

void ViewPool::give_back(std::unique_ptr<Connection> connection) {
  const bool reusable = connection->database.run("COMMIT").has_value();
  const Lock lock(mutex_);
  if (reusable) idle_.push_back(std::move(connection));
  --in_use_;
  returned_.notify_one();
}

void ViewPool::close_idle() {
  const Lock lock(mutex_);
  idle_.clear();
}

std::shared_ptr<const Policy> ViewPool::policy() const {
  const Lock lock(mutex_);
  return policy_;
}

void ViewPool::set_policy(std::shared_ptr<const Policy> policy) {
  const Lock lock(mutex_);
  policy_ = std::move(policy);
}

}  // namespace memoor::vault
