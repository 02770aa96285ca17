#pragma once

#include <condition_variable>

#include "search/query.hpp"
#include "support/mutex.hpp"
#include "vault/vault.hpp"

namespace memoor {

/// The vault as readers have it: snapshots of the catalog, and how far the writer has got with scanning the files.
/// Any thread may call it.
class VaultReader {
 public:
  explicit VaultReader(vault::Vault& vault) : vault_(vault) {}

  const vault::Vault& vault() const { return vault_; }
  Instant now() const { return vault_.now(); }

  /// There are only a few snapshots, so hold one briefly, and never two.
  Result<vault::Snapshot> snapshot() { return vault_.read(); }
  /// The same after `await_first_scan`, whether or not the scan has ended.
  Result<vault::Snapshot> scanned_snapshot();

  /// Right after a start, waits briefly for the first scan of the files. Gives whether that scan has ended.
  bool await_first_scan();
  /// Waits briefly until the search engine has every change that snapshots already show.
  void await_engine() { vault_.await_listener(); }

  /// The engine's health, made worse if the catalog that feeds the engine is behind or has failed.
  search::Health index_health(search::Health engine_health) const;

  /// For the writer, at the end of each scan.
  void report_scan(bool has_failed);

 private:
  vault::Vault& vault_;
  mutable Mutex mutex_;
  std::condition_variable scan_ended_;
  bool is_scanned_ GUARDED_BY(mutex_) = false;
  bool has_failed_ GUARDED_BY(mutex_) = false;
};

}  // namespace memoor
