#pragma once

// What was added to each conversation, kept so that it can be put back.
// Of a conversation it holds only hashes. A purge empties it.

#include <mutex>
#include <span>
#include <thread>

#include "gateway/block.hpp"
#include "sqlite/database.hpp"

namespace memoor::gateway {

/// Any thread may call it.
class ReplayStore {
 public:
  /// What has not been used for `retention` is erased, now and as time passes. Unset keeps it for ever.
  static Result<std::unique_ptr<ReplayStore>> open(const Path& file, std::optional<std::chrono::seconds> retention);

  /// What was saved under the last of these keys that is known.
  Result<Given> load(std::span<const std::string> keys);

  Result<> save(const std::string& key, const Given& given);

 private:
  explicit ReplayStore(sql::Database database) : database_(std::move(database)) {}

  Result<> erase_before(Instant time);
  void keep_erasing(std::chrono::seconds retention, const std::stop_token& stop);

  std::mutex mutex_;
  sql::Database database_;
  std::jthread eraser_;
};

}  // namespace memoor::gateway
