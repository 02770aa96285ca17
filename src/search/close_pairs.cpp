#include "search/close_pairs.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace memoor::search {
namespace {

/// The work is the number of documents times this.
constexpr size_t kNewestPaired = 20'000;
constexpr size_t kPairsOfEach = 3;
/// About three times the error of `VectorTable::estimate`.
constexpr float kEstimateMargin = 0.15F;

}  // namespace

void PairFinder::add(Key key, std::span<const int8_t> codes) {
  if (codes.size() != centre_.size()) return;
  std::vector<float> offset = restore(codes);
  add_scaled(offset, centre_, -1);
  // What is left of a vector at the very centre is rounding.
  if (dot(offset, offset) < 1e-4F) return;
  offsets_.add(quantize(offset));
  keys_.push_back(key);
}

std::vector<ClosePair> PairFinder::find(float least, const std::stop_token& stop) const {
  std::vector<uint32_t> places(keys_.size());
  std::ranges::iota(places, 0U);
  std::vector<float> estimates(places.size());
  std::vector<ClosePair> pairs;
  for (const uint32_t slot : places | std::views::reverse | std::views::take(kNewestPaired)) {
    if (stop.stop_requested()) break;
    const std::vector<float> probe = restore(offsets_.at(slot));
    offsets_.estimate(probe, std::span(places).first(slot), estimates);
    std::vector<uint32_t> likely;
    for (uint32_t other = 0; other < slot; ++other) {
      if (estimates[other] >= least - kEstimateMargin) likely.push_back(other);
    }
    std::vector<ClosePair> close;
    for (size_t at = 0; const float cosine : offsets_.project(probe, likely)) {
      if (cosine >= least) close.push_back({keys_[slot], keys_[likely[at]], cosine});
      ++at;
    }
    const auto end = close.begin() + static_cast<std::ptrdiff_t>(std::min(kPairsOfEach, close.size()));
    std::ranges::partial_sort(close.begin(), end, close.end(), std::greater(), &ClosePair::similarity);
    pairs.insert(pairs.end(), close.begin(), end);
  }
  return pairs;
}

}  // namespace memoor::search
