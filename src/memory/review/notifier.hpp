#pragma once

#include <condition_variable>
#include <set>
#include <thread>

#include "memory/vault_reader.hpp"

namespace memoor {

/// The webhook that tells the owner of new proposals.
struct NotifyOptions {
  /// Empty means none.
  std::string url;
  std::string token;
  /// Where a tap on the notification leads.
  std::string link;
  /// The least time between two notifications.
  std::chrono::seconds interval{60};
};

/// Tells the owner's webhook how many proposals wait, and nothing else about them, from a thread of its own.
class Notifier {
 public:
  Notifier(NotifyOptions options, VaultReader& reader);

  /// Says that there may be a new proposal. It never waits for the webhook.
  void wake();

 private:
  void work(const std::stop_token& stop);
  Result<> notify();

  NotifyOptions options_;
  VaultReader& reader_;
  /// The proposals that were pending at the last notification. Only the thread uses it.
  std::set<std::string> notified_;

  Mutex mutex_;
  std::condition_variable_any woken_;
  bool due_ GUARDED_BY(mutex_) = false;
  std::jthread thread_;
};

}  // namespace memoor
