#pragma once

#include <deque>

#include "memory/context/transcript.hpp"
#include "support/mutex.hpp"
#include "support/wall_clock.hpp"
#include "tidy/options.hpp"

namespace memoor::tidy {

/// The privacy of a conversation: the highest level that its model could have been given, and at least `internal`.
inline Privacy privacy_of(const access::Client& reader) { return std::max(reader.privacy, Privacy::internal); }

/// Conversations that wait for the chat model. They are never written to the disk. Any thread may call it.
class TranscriptQueue : public TranscriptSink {
 public:
  struct Item {
    Transcript transcript;
    Instant updated_at;
    int failures = 0;
  };

  TranscriptQueue(ChatOptions options, const WallClock& clock) : options_(std::move(options)), clock_(clock) {}

  bool wants(const access::Client& reader) const override;
  /// Replaces the conversation's earlier state, and keeps only the newest turns that have not been taken.
  void add(Transcript transcript) override;
  /// Removes the conversation that has been idle the longest, if it has been idle for at least `idle`.
  std::optional<Item> take(std::chrono::seconds idle);
  /// Queues an item again after a failure, unless it has failed too often.
  void retry(Item item);

 private:
  ChatOptions options_;
  const WallClock& clock_;
  Mutex mutex_;
  std::deque<Item> items_ GUARDED_BY(mutex_);
  /// The key of the last turn of each item that was taken.
  std::deque<std::string> taken_keys_ GUARDED_BY(mutex_);
};

}  // namespace memoor::tidy
