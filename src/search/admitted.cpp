#include "search/admitted.hpp"

#include <algorithm>
#include <utility>

namespace memoor::search {
namespace {

constexpr size_t kMostKept = 16;
/// Those kept cover at most this many times the catalog, at 25 bytes a passage.
constexpr size_t kMostCatalogs = 2;
constexpr size_t kSample = 256;
/// Reading order jumps about in memory, so an entry is asked for this many steps before it is needed.
constexpr size_t kAhead = 16;

/// Age only decides between equals.
constexpr float kPointsPerDay = 1e-5F;

}  // namespace

Admitted::Admitted(const Corpus& corpus, const Filter& filter)
    : positions(corpus.catalog.admitted(filter)),
      shelves(size()),
      traits(size()),
      days(size()),
      standings(size()),
      used_shelves(corpus.catalog.shelves().size()),
      sample_sum(corpus.vectors.dimensions()) {
  if (positions.empty()) return;
  const std::span<const Entry> entries = corpus.catalog.entries();
  const auto [first, last] = std::ranges::minmax(positions);
  first_id = entries[first].id;
  numbers_by_id.resize(entries[last].id - first_id + 1, kHidden);
  numbers_by_slot.resize(corpus.vectors.slots(), kHidden);
  size_t length = 1;
  for (uint32_t number = 0; number < size(); ++number) {
    const Entry& coming = entries[positions[std::min(number + kAhead, size() - 1)]];
    __builtin_prefetch(&coming.starts);
    __builtin_prefetch(&coming.traits);
    const Entry& entry = entries[positions[number]];
    shelves[number] = entry.shelf;
    traits[number] = entry.traits;
    days[number] = static_cast<int32_t>(entry.day().time_since_epoch().count());
    standings[number] = entry.standing() + kPointsPerDay * static_cast<float>(days[number]);
    if (entry.named_days > 0) named.push_back({number, entry.named_first, entry.named_days});
    (entry.vector == kNoVector ? unembedded.emplace_back() : numbers_by_slot[entry.vector]) = number;
    numbers_by_id[entry.id - first_id] = number;
    used_shelves[entry.shelf] = true;
    length += entry.length;
    first_end = std::min(first_end, entry.ends);
  }
  mean_length = static_cast<float>(length) / static_cast<float>(size());
  for (size_t number = 0; number < size(); number += size() / kSample + 1) {
    const uint32_t slot = entries[positions[number]].vector;
    if (slot == kNoVector) continue;
    add_scaled(sample_sum, restore(corpus.vectors.at(slot)), 1);
    ++sample_size;
  }
}

std::shared_ptr<const Admitted> Admissions::of(const Corpus& corpus, const Filter& filter) {
  std::vector<uint8_t> open_shelves = corpus.catalog.open_shelves(filter);
  const std::scoped_lock lock(mutex_);
  if (std::exchange(version_, corpus.version()) != corpus.version()) kept_.clear();
  const auto found = std::ranges::find_if(kept_, [&](const Kept& kept) {
    const bool goes_by_now = !filter.as_of && !filter.history;
    return kept.open_shelves == open_shelves && kept.filter.as_of == filter.as_of &&
           kept.filter.history == filter.history &&
           (!goes_by_now || (kept.filter.now <= filter.now && filter.now < kept.admitted->first_end));
  });
  if (found != kept_.end()) {
    std::rotate(kept_.begin(), found, found + 1);
    return kept_.front().admitted;
  }
  kept_.insert(kept_.begin(), {std::move(open_shelves), filter, std::make_shared<const Admitted>(corpus, filter)});
  const size_t catalog = corpus.catalog.entries().size();
  size_t count = 0;
  for (size_t passages = 0; count < std::min(kept_.size(), kMostKept); ++count) {
    // Even a few passages come with tables that span the catalog.
    passages += std::max(kept_[count].admitted->size(), catalog / 4);
    if (passages > kMostCatalogs * catalog) break;
  }
  kept_.resize(count);
  return kept_.front().admitted;
}

}  // namespace memoor::search
