#include "search/rank/pair_finder.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace memoor::search {
namespace {

/// Only this many of the newest documents are compared with the rest, which bounds the quadratic work.
constexpr size_t kMaxPairedDocuments = 20'000;
constexpr size_t kMaxPairsPerDocument = 3;
/// About three times the error of `VectorTable::estimate_cosines`.
constexpr float kEstimateMargin = 0.15F;

}  // namespace

void PairFinder::add(Key key, std::span<const int8_t> codes) {
  if (codes.size() != centre_.size()) return;
  std::vector<float> offset = dequantize(codes);
  add_scaled(offset, centre_, -1);
  // An offset this short is only rounding error, and has no useful direction.
  if (dot(offset, offset) < 1e-4F) return;
  offsets_.add(quantize(offset));
  keys_.push_back(key);
}

std::vector<ClosePair> PairFinder::find(float min_similarity, const std::stop_token& stop) const {
  std::vector<uint32_t> targets(keys_.size());
  std::iota(targets.begin(), targets.end(), 0U);
  std::vector<float> estimates(targets.size());
  std::vector<ClosePair> pairs;
  for (const uint32_t slot : targets | std::views::reverse | std::views::take(kMaxPairedDocuments)) {
    if (stop.stop_requested()) break;
    const std::vector<float> vector = dequantize(offsets_.at(slot));
    offsets_.estimate_cosines(vector, std::span(targets).first(slot), estimates);
    std::vector<uint32_t> likely;
    for (uint32_t other = 0; other < slot; ++other) {
      if (estimates[other] >= min_similarity - kEstimateMargin) likely.push_back(other);
    }
    std::vector<ClosePair> close;
    for (size_t at = 0; const float cosine : offsets_.cosines(vector, likely)) {
      if (cosine >= min_similarity) close.push_back({keys_[slot], keys_[likely[at]], cosine});
      ++at;
    }
    const auto end = close.begin() + static_cast<std::ptrdiff_t>(std::min(kMaxPairsPerDocument, close.size()));
    std::ranges::partial_sort(close.begin(), end, close.end(), std::greater(), &ClosePair::similarity);
    pairs.insert(pairs.end(), close.begin(), end);
  }
  return pairs;
}

}  // namespace memoor::search
