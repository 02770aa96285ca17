#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <set>

#include "search/index/passage_table.hpp"
#include "support/mutex.hpp"

namespace memoor::search {

/// The texts that the embedder fails on although it works, each with the time of its next try. Any thread may call it.
class RefusedTexts {
 public:
  using Clock = std::chrono::steady_clock;

  /// Each refusal of a text makes the wait for its next try longer. Gives whether this is its first.
  bool add(Hash text, Message cause) {
    const Lock lock(mutex_);
    cause_ = std::move(cause);
    const auto [entry, is_new] = texts_.try_emplace(text);
    Refusal& refusal = entry->second;
    refusal.wait = std::clamp(4 * refusal.wait, kFirstWait, kLongestWait);
    refusal.retry_at = Clock::now() + refusal.wait;
    return is_new;
  }

  /// Forgets all other texts, which have got their vectors or are gone.
  void keep_only(const std::set<Hash>& texts) {
    const Lock lock(mutex_);
    std::erase_if(texts_, [&](const auto& entry) { return !texts.contains(entry.first); });
  }

  bool contains(Hash text) const {
    const Lock lock(mutex_);
    return texts_.contains(text);
  }

  bool is_due(Hash text) const {
    const Lock lock(mutex_);
    return texts_.contains(text) && texts_.at(text).retry_at <= Clock::now();
  }

  /// Nothing if no text is refused.
  std::optional<Clock::time_point> next_retry() const {
    const Lock lock(mutex_);
    if (texts_.empty()) return std::nullopt;
    return std::ranges::min_element(texts_, {}, [](const auto& entry) { return entry.second.retry_at; })
        ->second.retry_at;
  }

  /// The cause of the latest refusal.
  Message cause() const {
    const Lock lock(mutex_);
    return cause_;
  }

 private:
  static constexpr std::chrono::seconds kFirstWait{2}, kLongestWait{3'600};

  struct Refusal {
    std::chrono::seconds wait{};
    Clock::time_point retry_at;
  };

  mutable Mutex mutex_;
  std::map<Hash, Refusal> texts_ GUARDED_BY(mutex_);
  Message cause_ GUARDED_BY(mutex_);
};

}  // namespace memoor::search
