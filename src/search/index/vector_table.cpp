#include "search/index/vector_table.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <ranges>

#include "embedding/math/simd.hpp"
#include "support/parallel.hpp"

namespace memoor::search {
namespace {

/// A query is quantized more finely than the stored vectors, yet coarsely enough that 16,000 products fit in 32 bits.
constexpr float kQueryRange = 1'023;

/// The share of a scan that one thread takes at a time.
constexpr size_t kSlotsPerStep = 512;

/// Only this many of the newest documents are compared with the rest, which bounds the quadratic work.
constexpr size_t kMaxPairedDocuments = 20'000;
constexpr size_t kMaxPairsPerDocument = 3;
/// About three times the error of `VectorTable::estimate_cosines`.
constexpr float kEstimateMargin = 0.15F;

/// The dot products with four vectors. One loop for all four reads the query once, and overlaps the memory reads.
MEMOOR_VECTORISED std::array<int32_t, 4> integer_dots(const int16_t* query, const std::array<const int8_t*, 4>& codes,
                                                      size_t size) {
  const auto [first, second, third, fourth] = codes;
  int32_t one = 0, two = 0, three = 0, four = 0;
  for (size_t at = 0; at < size; ++at) {
    one += query[at] * first[at];
    two += query[at] * second[at];
    three += query[at] * third[at];
    four += query[at] * fourth[at];
  }
  return {one, two, three, four};
}

MEMOOR_VECTORISED float inverse_length(std::span<const int8_t> codes) {
  int32_t sum = 0;
  for (const int8_t code : codes) sum += code * code;
  return sum == 0 ? 0 : 1 / std::sqrt(static_cast<float>(sum));
}

MEMOOR_VECTORISED void widen(std::span<const int8_t> codes, float scale, float* values) {
  for (const int8_t code : codes) *values++ = scale * static_cast<float>(code);
}

MEMOOR_VECTORISED float float_dot(const float* first, const float* second, size_t size) {
  // Separate sums, because the compiler may not reorder a single one, and each addition waits for the one before.
  constexpr size_t kLanes = 8;
  using Lanes = float __attribute__((vector_size(kLanes * sizeof(float))));
  std::array<Lanes, 4> sums{};
  size_t at = 0;
  for (Lanes one, other; at + sums.size() * kLanes <= size;) {
#pragma GCC unroll 4
    for (Lanes& part : sums) {
      std::memcpy(&one, first + at, sizeof one);
      std::memcpy(&other, second + at, sizeof other);
      part += one * other;
      at += kLanes;
    }
  }
  const Lanes all = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  float sum = ((all[0] + all[4]) + (all[1] + all[5])) + ((all[2] + all[6]) + (all[3] + all[7]));
  for (; at < size; ++at) sum += first[at] * second[at];
  return sum;
}

MEMOOR_VECTORISED void accumulate(std::span<float> sum, std::span<const float> vector, float scale) {
  for (size_t at = 0; at < sum.size(); ++at) sum[at] += scale * vector[at];
}

constexpr size_t kWordBits = 64;
size_t words_for(size_t dimensions) { return (dimensions + kWordBits - 1) / kWordBits; }

/// Sets a bit for each dimension in which the vector lies above the centre.
MEMOOR_VECTORISED void set_sign_bits(std::span<const float> vector, std::span<const float> centre, uint64_t* words) {
  for (size_t first = 0; first < vector.size(); first += kWordBits) {
    uint64_t word = 0;
    const size_t count = std::min(kWordBits, vector.size() - first);
    for (size_t bit = 0; bit < count; ++bit) word |= uint64_t{vector[first + bit] > centre[first + bit]} << bit;
    *words++ = word;
  }
}

/// A query's offset from the centre, with each dimension rounded to a sign and a weight of 0, 1 or 2.
struct QuerySketch {
  QuerySketch(std::span<const float> query, std::span<const float> centre)
      : signs(words_for(query.size())), counted(signs.size()), doubled(signs.size()) {
    // The thresholds that quantize a normal distribution best, in standard deviations.
    constexpr float kCounted = 0.42F, kDoubled = 1.26F;
    set_sign_bits(query, centre, signs.data());
    std::vector<float> offset(query.begin(), query.end());
    add_scaled(offset, centre, -1);
    const auto dimensions = static_cast<float>(offset.size());
    const float squares = dot(offset, offset);
    const float deviation = std::sqrt(squares / dimensions);
    float weighted_sum = 1e-9F;
    for (size_t at = 0; at < offset.size(); ++at) {
      const float size = std::abs(offset[at]);
      for (const auto& [words, threshold] : {std::pair(&counted, kCounted), std::pair(&doubled, kDoubled)}) {
        if (size <= threshold * deviation) continue;
        (*words)[at / kWordBits] |= uint64_t{1} << (at % kWordBits);
        ++weight;
        weighted_sum += size;
      }
    }
    unit = squares / (weighted_sum * std::sqrt(2 * dimensions / std::numbers::pi_v<float>));
  }

  /// One bit a dimension: the sign, whether the weight is at least 1, and whether it is 2.
  std::vector<uint64_t> signs;
  std::vector<uint64_t> counted;
  std::vector<uint64_t> doubled;
  int weight = 0;
  /// The average that a matching sign of weight 1 adds to the dot product with an offset of length 1.
  float unit = 0;
};

/// Estimates the dot product of the query `q` with each vector `v` that has a target. With `c` for the centre,
/// `q.v = (q - c).(v - c) + q.c + v.c - c.c`. Only the first term is estimated, from the sign bits.
MEMOOR_VECTORISED void estimate_dots(const QuerySketch& query, float query_centre_dot, float centre_squared,
                                     const uint64_t* signs, const float* centre_dots, std::span<const uint32_t> targets,
                                     std::span<float> dots) {
  const size_t words = query.signs.size();
  for (size_t slot = 0; slot < targets.size(); ++slot, signs += words) {
    if (targets[slot] >= dots.size()) continue;
    int mismatches = 0;
    for (size_t at = 0; at < words; ++at) {
      const uint64_t differing = signs[at] ^ query.signs[at];
      mismatches += std::popcount(differing & query.counted[at]) + std::popcount(differing & query.doubled[at]);
    }
    const float offset = std::sqrt(std::abs(1 - 2 * centre_dots[slot] + centre_squared));
    dots[targets[slot]] = query.unit * offset * static_cast<float>(query.weight - 2 * mismatches) + query_centre_dot +
                          centre_dots[slot] - centre_squared;
  }
}

/// Rounds a vector to whole numbers up to `range`, and gives the size of one step.
template <class Number>
float round_into(std::span<const float> vector, float range, std::vector<Number>& numbers) {
  float largest = std::numeric_limits<float>::min() * range;
  for (const float value : vector) largest = std::max(largest, std::abs(value));
  const float step = largest / range;
  numbers.reserve(vector.size());
  for (const float value : vector) numbers.push_back(static_cast<Number>(std::lrint(value / step)));
  return step;
}

}  // namespace

QuantizedVector quantize(std::span<const float> vector) {
  QuantizedVector codes;
  round_into(vector, INT8_MAX, codes);
  return codes;
}

std::vector<float> dequantize(std::span<const int8_t> codes) {
  std::vector<float> vector(codes.size());
  widen(codes, inverse_length(codes), vector.data());
  return vector;
}

float dot(std::span<const float> first, std::span<const float> second) {
  return float_dot(first.data(), second.data(), first.size());
}

void add_scaled(std::span<float> sum, std::span<const float> vector, float scale) { accumulate(sum, vector, scale); }

uint32_t VectorTable::add(std::span<const int8_t> codes) {
  if (free_slots_.empty()) {
    if (inverse_lengths_.size() % kBlockSlots == 0) {
      blocks_.push_back(std::make_unique_for_overwrite<int8_t[]>(kBlockSlots * dimensions_));
    }
    free_slots_.push_back(static_cast<uint32_t>(inverse_lengths_.size()));
    inverse_lengths_.push_back(0);
    centre_dots_.push_back(0);
    sign_bits_.resize(slots() * words_for(dimensions_));
  }
  const uint32_t slot = free_slots_.back();
  free_slots_.pop_back();
  std::ranges::copy(codes, address(slot));
  inverse_lengths_[slot] = inverse_length(codes);
  const std::vector<float> vector = dequantize(codes);
  centre_dots_[slot] = dot(vector, centre_);
  set_sign_bits(vector, centre_, &sign_bits_[slot * words_for(dimensions_)]);
  return slot;
}

std::vector<float> VectorTable::cosines(std::span<const float> query, std::span<const uint32_t> slots) const {
  std::vector<int16_t> numbers;
  const float step = round_into(query, kQueryRange, numbers);
  std::vector<float> output(slots.size());
  const auto score_four = [&](size_t first) {
    const auto codes = [&](size_t ahead) { return address(slots[std::min(first + ahead, slots.size() - 1)]); };
    const auto sums = integer_dots(numbers.data(), {codes(0), codes(1), codes(2), codes(3)}, dimensions_);
    for (size_t at = first; at < std::min(first + 4, slots.size()); ++at) {
      output[at] = std::clamp(static_cast<float>(sums[at - first]) * step * inverse_lengths_[slots[at]], -1.0F, 1.0F);
    }
  };
  parallel_for((slots.size() + kSlotsPerStep - 1) / kSlotsPerStep, [&](size_t part) {
    const size_t end = std::min((part + 1) * kSlotsPerStep, slots.size());
    for (size_t first = part * kSlotsPerStep; first < end; first += 4) score_four(first);
  });
  return output;
}

void VectorTable::cosines(std::span<const float> query, std::span<const uint32_t> targets,
                          std::span<float> output) const {
  std::vector<uint32_t> slots;
  for (uint32_t slot = 0; slot < targets.size(); ++slot) {
    if (targets[slot] < output.size()) slots.push_back(slot);
  }
  for (size_t at = 0; const float cosine : cosines(query, slots)) output[targets[slots[at++]]] = cosine;
}

void VectorTable::estimate_cosines(std::span<const float> query, std::span<const uint32_t> targets,
                                   std::span<float> output) const {
  estimate_dots(QuerySketch(query, centre_), dot(query, centre_), dot(centre_, centre_), sign_bits_.data(),
                centre_dots_.data(), targets, output);
}

std::vector<ClosePair> find_close_pairs(std::span<const Key> group,
                                        const std::function<QuantizedVector(Key)>& vector_of,
                                        std::span<const float> centre, float min_similarity,
                                        const std::stop_token& stop) {
  // The vectors minus the centre. A document's slot is its index in `keys`.
  VectorTable offsets{std::vector<float>(centre.size())};
  std::vector<Key> keys;
  for (const Key key : group) {
    std::vector<float> offset = dequantize(vector_of(key));
    if (offset.size() != centre.size()) continue;
    add_scaled(offset, centre, -1);
    // An offset this short is only rounding error, and has no useful direction.
    if (dot(offset, offset) < 1e-4F) continue;
    offsets.add(quantize(offset));
    keys.push_back(key);
  }
  const auto targets = std::ranges::to<std::vector>(std::views::iota(0U, static_cast<uint32_t>(keys.size())));
  std::vector<float> estimates(targets.size());
  std::vector<ClosePair> pairs;
  for (const uint32_t slot : targets | std::views::reverse | std::views::take(kMaxPairedDocuments)) {
    if (stop.stop_requested()) break;
    const std::vector<float> vector = dequantize(offsets.at(slot));
    offsets.estimate_cosines(vector, std::span(targets).first(slot), estimates);
    std::vector<uint32_t> likely;
    for (uint32_t other = 0; other < slot; ++other) {
      if (estimates[other] >= min_similarity - kEstimateMargin) likely.push_back(other);
    }
    std::vector<ClosePair> close;
    for (size_t at = 0; const float cosine : offsets.cosines(vector, likely)) {
      if (cosine >= min_similarity) close.push_back({keys[slot], keys[likely[at]], cosine});
      ++at;
    }
    const auto end = close.begin() + static_cast<std::ptrdiff_t>(std::min(kMaxPairsPerDocument, close.size()));
    std::ranges::partial_sort(close.begin(), end, close.end(), std::greater(), &ClosePair::similarity);
    pairs.insert(pairs.end(), close.begin(), end);
  }
  return pairs;
}

}  // namespace memoor::search
