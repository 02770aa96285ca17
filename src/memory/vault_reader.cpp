#include "memory/vault_reader.hpp"

namespace memoor {

Result<vault::Snapshot> VaultReader::scanned_snapshot() {
  await_first_scan();
  return snapshot();
}

bool VaultReader::await_first_scan() {
  Lock lock(mutex_);
  return scan_ended_.wait_for(lock, std::chrono::milliseconds(1'500), [&]() REQUIRES(mutex_) { return is_scanned_; });
}

search::Health VaultReader::index_health(search::Health engine_health) const {
  const size_t pending = engine_health.pending;
  const Lock lock(mutex_);
  if (has_failed_)
    return {search::IndexState::degraded, pending,
            msg("index.vault_unreadable", "The vault could not be read. See the server's log.")};
  if (is_scanned_ && !vault_.is_catching_up()) return engine_health;
  return {search::IndexState::stale, pending, msg("index.building", "The index is still being built from the vault.")};
}

void VaultReader::report_scan(bool has_failed) {
  const Lock lock(mutex_);
  is_scanned_ = true;
  has_failed_ = has_failed;
  scan_ended_.notify_all();
}

}  // namespace memoor
