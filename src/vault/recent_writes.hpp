#pragma once

#include <algorithm>
#include <deque>
#include <ranges>

#include "platform/files.hpp"
#include "support/mutex.hpp"

namespace memoor::vault {

/// The files that Memoor's latest writes have changed. A write changes the files before the catalog, so a reader may
/// find that a record has left its file. This list tells the reader whether a write moved the record or the user
/// removed it. Any thread may call it.
class RecentWrites {
 public:
  /// The number of files that had been added at some moment.
  using Position = size_t;

  /// Call this before the file changes.
  void add(const Path& file) {
    const Lock lock(mutex_);
    hashes_.push_back(hash_value(file));
  }
  /// Call this once the catalog shows all writes that were added.
  void mark_catalogued() {
    const Lock lock(mutex_);
    for (; hashes_.size() > kMaxRecentWrites; ++forgotten_) hashes_.pop_front();
    catalogued_ = forgotten_ + hashes_.size();
  }

  /// A snapshot of the catalog that is taken after this call shows at least the writes up to this position.
  Position catalogued() const {
    const Lock lock(mutex_);
    return catalogued_;
  }
  bool has_since(Position position, const Path& file) const {
    const Lock lock(mutex_);
    return std::ranges::contains(hashes_ | std::views::drop(position - std::min(position, forgotten_)),
                                 hash_value(file));
  }

 private:
  /// Far more files than are written while one reader holds its snapshot.
  static constexpr size_t kMaxRecentWrites = 20'000;

  mutable Mutex mutex_;
  std::deque<size_t> hashes_ GUARDED_BY(mutex_);
  Position forgotten_ GUARDED_BY(mutex_) = 0;
  Position catalogued_ GUARDED_BY(mutex_) = 0;
};

}  // namespace memoor::vault
