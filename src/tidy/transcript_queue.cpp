#include "tidy/transcript_queue.hpp"

#include <algorithm>

namespace memoor::tidy {

constexpr size_t kMaxTranscripts = 100;
constexpr size_t kMaxTranscriptBytes = 16'000;
constexpr int kMaxAttempts = 3;

bool TranscriptQueue::wants(const access::Client& reader) const {
  return options_.sort_conversations && reader.role >= access::Role::propose && privacy_of(reader) <= options_.privacy;
}

void TranscriptQueue::add(Transcript transcript) {
  if (!wants(transcript.reader)) return;
  const Lock lock(mutex_);
  auto& turns = transcript.turns;
  std::erase_if(items_, [&](const Item& item) {
    return std::ranges::contains(turns, item.transcript.turns.back().key, &Transcript::Turn::key);
  });
  auto first = turns.end();
  for (size_t bytes = 0; first != turns.begin(); --first) {
    bytes += first[-1].text.size();
    if (bytes > kMaxTranscriptBytes || std::ranges::contains(taken_keys_, first[-1].key)) break;
  }
  turns.erase(turns.begin(), first);
  if (turns.empty()) return;
  if (items_.size() >= kMaxTranscripts) items_.pop_front();
  items_.push_back({std::move(transcript), clock_.now()});
}

std::optional<TranscriptQueue::Item> TranscriptQueue::take(std::chrono::seconds idle) {
  const Lock lock(mutex_);
  if (items_.empty() || items_.front().updated_at > clock_.now() - idle) return std::nullopt;
  Item item = std::move(items_.front());
  items_.pop_front();
  taken_keys_.push_back(item.transcript.turns.back().key);
  if (taken_keys_.size() > 10 * kMaxTranscripts) taken_keys_.pop_front();
  return item;
}

void TranscriptQueue::retry(Item item) {
  const Lock lock(mutex_);
  item.updated_at = clock_.now();
  if (++item.failures < kMaxAttempts) items_.push_back(std::move(item));
}

}  // namespace memoor::tidy
