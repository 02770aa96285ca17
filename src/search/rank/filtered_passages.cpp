#include "search/rank/filtered_passages.hpp"

#include <algorithm>
#include <utility>

namespace memoor::search {
namespace {

constexpr size_t kMaxCachedFilters = 16;
/// The cache holds at most this many times the corpus's number of passages, at 25 bytes a passage.
constexpr size_t kMaxCachedCorpora = 2;
/// Reading order jumps about in memory, so each passage is prefetched this many steps ahead.
constexpr size_t kPrefetchDistance = 16;

}  // namespace

float static_score(const PassageInfo& passage) {
  const bool is_unconfirmed = passage.status == Status::proposed || passage.status == Status::unverified;
  return kImportanceRange * (passage.importance - 0.5F) - (is_unconfirmed ? kUnconfirmedPenalty : 0);
}

FilteredPassages::FilteredPassages(const Corpus& corpus, const Filter& filter)
    : positions(corpus.passages.admitted(filter)),
      partitions(size()),
      traits(size()),
      days(size()),
      static_scores(size()),
      statistics{.passages = size(), .sample_sum = std::vector<float>(corpus.vectors.dimensions())},
      used_partitions(corpus.passages.partitions().size()) {
  if (positions.empty()) return;
  const std::span<const PassageInfo> all = corpus.passages.all();
  const auto [first, last] = std::ranges::minmax(positions);
  first_id = all[first].id;
  ordinals_by_id.resize(all[last].id - first_id + 1, kExcluded);
  ordinals_by_slot.resize(corpus.vectors.slots(), kExcluded);
  size_t length = 1;
  for (uint32_t ordinal = 0; ordinal < size(); ++ordinal) {
    const PassageInfo& ahead = all[positions[std::min(ordinal + kPrefetchDistance, size() - 1)]];
    __builtin_prefetch(&ahead.starts);
    __builtin_prefetch(&ahead.traits);
    const PassageInfo& passage = all[positions[ordinal]];
    partitions[ordinal] = passage.partition;
    traits[ordinal] = passage.traits;
    days[ordinal] = static_cast<int32_t>(passage.day().time_since_epoch().count());
    static_scores[ordinal] = static_score(passage) + kFirstStageRecency * static_cast<float>(days[ordinal]);
    if (passage.mention_days > 0) mentions.push_back({ordinal, passage.mention_first_day, passage.mention_days});
    (passage.slot == kNoVector ? without_vector.emplace_back() : ordinals_by_slot[passage.slot]) = ordinal;
    ordinals_by_id[passage.id - first_id] = ordinal;
    used_partitions[passage.partition] = true;
    length += passage.length;
    first_expiry = std::min(first_expiry, passage.ends);
  }
  statistics.mean_length = static_cast<float>(length) / static_cast<float>(size());
  for (size_t ordinal = 0; ordinal < size(); ordinal += size() / kMeanVectorSample + 1) {
    const uint32_t slot = all[sample.emplace_back(positions[ordinal])].slot;
    if (slot == kNoVector) continue;
    add_scaled(statistics.sample_sum, dequantize(corpus.vectors.at(slot)), 1);
    ++statistics.sample_vectors;
  }
}

std::shared_ptr<const FilteredPassages> FilterCache::get(const Corpus& corpus, const Filter& filter) {
  std::vector<uint8_t> admitted_partitions = corpus.passages.admitted_partitions(filter);
  const Lock lock(mutex_);
  if (std::exchange(corpus_version_, corpus.version) != corpus.version) cache_.clear();
  const auto found = std::ranges::find_if(cache_, [&](const CachedFilter& cached) {
    const bool depends_on_now = !filter.as_of && !filter.history;
    return cached.admitted_partitions == admitted_partitions && cached.filter.as_of == filter.as_of &&
           cached.filter.history == filter.history &&
           (!depends_on_now || (cached.filter.now <= filter.now && filter.now < cached.passages->first_expiry));
  });
  if (found != cache_.end()) {
    std::rotate(cache_.begin(), found, found + 1);
    return cache_.front().passages;
  }
  cache_.insert(cache_.begin(),
                {std::move(admitted_partitions), filter, std::make_shared<const FilteredPassages>(corpus, filter)});
  const size_t corpus_size = corpus.passages.all().size();
  size_t count = 0;
  for (size_t passages = 0; count < std::min(cache_.size(), kMaxCachedFilters); ++count) {
    // Even a few passages come with lookup tables that span the whole corpus.
    passages += std::max(cache_[count].passages->size(), corpus_size / 4);
    if (passages > kMaxCachedCorpora * corpus_size) break;
  }
  cache_.resize(count);
  return cache_.front().passages;
}

}  // namespace memoor::search
