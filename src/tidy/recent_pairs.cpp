#include "tidy/recent_pairs.hpp"

#include <algorithm>

#include "memory/nearest.hpp"
#include "memory/text_change.hpp"
#include "memory/visibility.hpp"

namespace memoor::tidy {
namespace {

constexpr size_t kRecentRecords = 100;
constexpr size_t kPairsPerRecord = 3;

}  // namespace

Result<std::vector<CandidatePair>> RecentPairs::pairs_of(vault::Key key) {
  std::vector<CandidatePair> pairs;
  const auto stored = TRY(TRY(reader_.snapshot())->at(key));
  if (!stored || !stored->proposal.empty() || !is_live_at(stored->record, reader_.now())) return pairs;
  const auto nearest = TRY(nearest_records(reader_, engine_, access::local_owner(), *stored, kPairsPerRecord));
  const auto view = TRY(reader_.snapshot());
  for (const StoredRecord& other : nearest) {
    const bool is_newer = TRY(has_newer_text(*view, *stored, other));
    pairs.push_back(is_newer ? CandidatePair{other.key, key} : CandidatePair{key, other.key});
  }
  return pairs;
}

Result<std::vector<CandidatePair>> RecentPairs::operator()(size_t limit, const std::stop_token& stop) {
  const std::vector<vault::Key> keys = TRY(TRY(reader_.snapshot())->keys_before(INT64_MAX, kRecentRecords));
  std::erase_if(known_, [&](const auto& entry) { return !std::ranges::contains(keys, entry.first); });
  std::vector<CandidatePair> pairs;
  if (known_.size() < keys.size()) {
    // A search before the vectors are made would miss records, and is not repeated.
    reader_.await_engine();
    if (engine_.health([](auto...) { return true; }).state == search::IndexState::stale) return pairs;
  }
  for (const vault::Key key : keys) {
    if (stop.stop_requested()) break;
    if (!known_.contains(key)) known_.emplace(key, TRY(pairs_of(key)));
    for (const CandidatePair& pair : known_.at(key)) {
      if (pairs.size() < limit && !std::ranges::contains(pairs, pair)) pairs.push_back(pair);
    }
  }
  return pairs;
}

}  // namespace memoor::tidy
