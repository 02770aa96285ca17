#pragma once

#include <algorithm>
#include <deque>

#include "support/crypto.hpp"
#include "support/time.hpp"

namespace memoor::access {

/// Short-lived values under unguessable keys, in memory. At `kCapacity` the oldest is dropped. For one thread at a
/// time.
template <class T>
class Tickets {
 public:
  static constexpr size_t kCapacity = 1'000;

  /// Returns the new key.
  std::string add(T value, Instant expires_at) {
    std::erase_if(tickets_, [time = now()](const Ticket& ticket) { return ticket.expires_at <= time; });
    if (tickets_.size() == kCapacity) tickets_.pop_front();
    std::string key = random_name(32);
    tickets_.emplace_back(sha256(key), expires_at, std::move(value));
    return key;
  }

  /// Null if there is none, or it has expired. Valid until the next change.
  T* find(std::string_view key) {
    const auto found = std::ranges::find(tickets_, sha256(key), &Ticket::hash);
    return found != tickets_.end() && now() < found->expires_at ? &found->value : nullptr;
  }

  void remove(std::string_view key) {
    std::erase_if(tickets_, [hash = sha256(key)](const Ticket& ticket) { return ticket.hash == hash; });
  }

 private:
  struct Ticket {
    /// Keys are compared by hash, so that timing reveals nothing about them.
    std::string hash;
    Instant expires_at;
    T value;
  };

  std::deque<Ticket> tickets_;
};

}  // namespace memoor::access
