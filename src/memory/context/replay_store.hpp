#pragma once

#include <thread>

#include "memory/context/chat_state.hpp"
#include "sqlite/database.hpp"
#include "support/mutex.hpp"

namespace memoor {

/// Stores the notes that each chat was given, so that they can be put back when its history is sent again. Of the chat
/// itself it stores only hashes. Any thread may call it.
class ReplayStore {
 public:
  explicit ReplayStore(Path file) : file_(std::move(file)) {}

  bool has_file() const;

  /// Call it before `load` and `save`; later calls do nothing. It creates the file if there is none. A chat that has
  /// not been used for `retention` is erased, now and by a background thread. Unset keeps chats for ever.
  Result<> open(std::optional<std::chrono::seconds> retention);

  /// The state saved under the last of these keys that is known, or an empty state.
  Result<ChatState> load(std::span<const std::string> keys);
  Result<> save(const std::string& key, const ChatState& state);

  /// Leaves no text in the store's files. It works without `open`, and creates no file.
  Result<> erase_all();

 private:
  Result<> erase_before(Instant time);

  const Path file_;
  Mutex mutex_;
  sql::Database database_ GUARDED_BY(mutex_);
  std::jthread eraser_;
};

}  // namespace memoor
