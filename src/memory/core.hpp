#pragma once

#include "access/registry.hpp"
#include "memory/clashes.hpp"
#include "memory/service.hpp"
#include "memory/writer.hpp"

namespace memoor {

namespace access {
class SignInStore;
}
class DamageMonitor;
class Inbox;
class Notifier;
struct OAuthState;
class Syncer;
class Tidier;

/// What the parts of the service share. Each member may use those above it.
struct Core {
  ServiceOptions options;
  Descriptor home_lock;
  std::unique_ptr<access::Registry> registry;
  std::unique_ptr<access::AuditLog> audit;
  std::unique_ptr<access::SignInStore> sign_ins;
  std::unique_ptr<OAuthState> oauth;
  std::unique_ptr<vault::Vault> vault;
  std::unique_ptr<search::Engine> engine;
  std::unique_ptr<ClashFinder> clashes;
  std::unique_ptr<Writer> writer;
  std::shared_ptr<DamageMonitor> damage;
  std::unique_ptr<Notifier> notifier;
  std::shared_ptr<Inbox> inbox;
  std::shared_ptr<Syncer> syncer;
  std::shared_ptr<Tidier> tidier;
  /// When a token was last refused. A flood of them makes one line in the audit log each second.
  std::atomic<Instant> last_refusal;
  std::jthread upkeep;

  /// A view for answering a request. Right after a start, it waits a moment for the files to be checked.
  Result<vault::Snapshot> read() {
    writer->await_first_scan();
    return vault->read();
  }
};

/// Archives what has expired and enforces the retention settings, until it is stopped.
void keep_up(Core& core, const std::stop_token& stop);

}  // namespace memoor
