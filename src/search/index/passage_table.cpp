#include "search/index/passage_table.hpp"

#include <algorithm>
#include <charconv>
#include <functional>
#include <ranges>
#include <tuple>
#include <utility>

#include "support/crypto.hpp"

namespace memoor::search {
namespace {

bool admits_partition(const Filter& filter, const Partition& partition) {
  return (filter.all_users || partition.user_id == filter.user_id) && partition.privacy <= filter.ceiling &&
         (!filter.scopes || filter.scopes->contains(partition.scope)) &&
         (!filter.domains || filter.domains->contains(partition.domain)) &&
         (filter.sessions || partition.domain != kSessionsDomain) &&
         (partition.audience.empty() || partition.audience == filter.viewer);
}

bool admits_passage(const Filter& filter, const PassageInfo& passage) {
  if (filter.keys && !std::ranges::binary_search(*filter.keys, passage.identity.key)) return false;
  if (filter.as_of) return passage.starts <= *filter.as_of && (filter.history || *filter.as_of < passage.ends);
  return filter.history || (!is_retired(passage.status) && filter.now < passage.ends);
}

}  // namespace

bool Filter::admits(const Document& document) const {
  return admits_partition(*this, partition_of(document)) && admits_passage(*this, passage_info_of(document));
}

Partition partition_of(const Document& document) {
  const Record& record = document.record;
  return {record.user_id, record.scope, record.domain, document.audience, record.privacy};
}

Hash hash_of(std::string_view text) {
  const std::string digest = sha256(text);
  uint64_t bits = 0;
  std::from_chars(digest.data(), digest.data() + 2 * sizeof bits, bits, 16);
  return static_cast<Hash>(bits);
}

PassageInfo passage_info_of(const Document& document) {
  const Record& record = document.record;
  // A retired record with no end time counts as never valid, because nothing shows when it was.
  const Instant ends = document.ends.value_or(is_retired(record.status) ? document.starts : Instant::max());
  return {.identity = document.identity,
          .starts = document.starts,
          .ends = std::min(ends, record.expires().value_or(Instant::max())),
          .source = record.source.empty() ? kNoSource : hash_of(record.source),
          .importance = static_cast<float>(record.importance),
          .status = record.status};
}

std::optional<Position> PassageTable::find(PassageId id) const {
  if (passages_.empty() || id < passages_.front().id || id > passages_.back().id) return std::nullopt;
  // Ids have gaps only where passages were removed, so the distances from the first and last id narrow the search.
  const auto size = std::ssize(passages_);
  const auto first = passages_.begin() + std::max<int64_t>(0, size - 1 - (passages_.back().id - id));
  const auto last = passages_.begin() + std::min<int64_t>(size - 1, id - passages_.front().id);
  const auto found = std::ranges::lower_bound(first, last, id, {}, &PassageInfo::id);
  return found->id == id ? std::optional(static_cast<Position>(found - passages_.begin())) : std::nullopt;
}

std::vector<uint8_t> PassageTable::admitted_partitions(const Filter& filter) const {
  return {std::from_range, partitions_ | std::views::transform(std::bind_front(admits_partition, std::cref(filter)))};
}

std::vector<Position> PassageTable::admitted(const Filter& filter) const {
  const std::vector<uint8_t> flags = admitted_partitions(filter);
  // Testing the passages in memory order is several times faster than in reading order.
  std::vector<uint8_t> passes(passages_.size());
  std::ranges::transform(passages_, passes.begin(), [&](const PassageInfo& passage) {
    return flags[passage.partition] && admits_passage(filter, passage);
  });
  std::vector<Position> positions;
  positions.reserve(std::ranges::count(passes, 1));
  std::ranges::copy_if(reading_order_, std::back_inserter(positions), [&](Position at) { return passes[at] != 0; });
  return positions;
}

uint32_t PassageTable::intern(const Partition& partition) {
  const auto [found, is_new] = partition_numbers_.try_emplace(partition, partitions_.size());
  if (is_new) partitions_.push_back(partition);
  return found->second;
}

void PassageTable::add(std::vector<PassageInfo> added) {
  for (PassageInfo& passage : added) {
    passage.start_day = static_cast<int32_t>(local_day(passage.starts).time_since_epoch().count());
  }
  const auto old_size = std::ssize(passages_);
  if (passages_.empty()) {
    passages_ = std::move(added);
  } else {
    passages_.insert(passages_.end(), added.begin(), added.end());
  }
  reading_order_.append_range(
      std::views::iota(static_cast<Position>(old_size), static_cast<Position>(passages_.size())));
  const auto sort_key = [this](Position at) {
    const PassageInfo& passage = passages_[at];
    return std::tuple(passage.source, passage.starts, passage.identity.key, at);
  };
  std::ranges::sort(reading_order_.begin() + old_size, reading_order_.end(), {}, sort_key);
  // A few binary searches are far cheaper than comparing every old passage again.
  std::vector<Position> merged;
  merged.reserve(reading_order_.size());
  auto next = reading_order_.begin();
  const auto old_end = next + old_size;
  for (auto fresh = old_end; fresh != reading_order_.end(); ++fresh) {
    const auto until = std::ranges::lower_bound(next, old_end, sort_key(*fresh), {}, sort_key);
    merged.insert(merged.end(), std::exchange(next, until), until);
    merged.push_back(*fresh);
  }
  merged.insert(merged.end(), next, old_end);
  reading_order_ = std::move(merged);
}

std::vector<uint32_t> PassageTable::remove(std::span<const Key> keys) {
  constexpr Position kGone = UINT32_MAX;
  std::vector<uint32_t> slots;
  if (keys.empty()) return slots;
  std::vector<Position> moved_to(passages_.size(), kGone);
  Position kept = 0;
  for (Position at = 0; at < passages_.size(); ++at) {
    if (!std::ranges::binary_search(keys, passages_[at].identity.key)) {
      moved_to[at] = kept;
      passages_[kept++] = passages_[at];
    } else if (passages_[at].slot != kNoVector) {
      slots.push_back(passages_[at].slot);
    }
  }
  passages_.resize(kept);
  for (Position& at : reading_order_) at = moved_to[at];
  std::erase(reading_order_, kGone);
  return slots;
}

}  // namespace memoor::search
