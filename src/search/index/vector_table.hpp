#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "search/index/passage_table.hpp"

namespace memoor::search {

/// A vector at one byte a dimension. Its length is dropped, since only cosines are needed.
using QuantizedVector = std::vector<int8_t>;
QuantizedVector quantize(std::span<const float> vector);

/// Gives a vector of length 1, or all zeros.
std::vector<float> dequantize(std::span<const int8_t> codes);

float dot(std::span<const float> first, std::span<const float> second);
void add_scaled(std::span<float> sum, std::span<const float> vector, float scale);

/// Quantized vectors of one size in memory. They are kept in blocks, so that growing never copies them.
class VectorTable {
 public:
  explicit VectorTable(std::vector<float> centre = {}) : dimensions_(centre.size()), centre_(std::move(centre)) {}

  size_t dimensions() const { return dimensions_; }
  /// All slots are below this.
  size_t slots() const { return inverse_lengths_.size(); }
  /// Gives the new vector's slot.
  uint32_t add(std::span<const int8_t> codes);
  void release(uint32_t slot) { free_slots_.push_back(slot); }
  std::span<const int8_t> at(uint32_t slot) const { return {address(slot), dimensions_}; }

  /// The dot product of the centre with the unit vector in a slot.
  float centre_dot(uint32_t slot) const { return centre_dots_[slot]; }

  /// The cosine of `query`, which has length 1, with the vector in each of the slots.
  std::vector<float> cosines(std::span<const float> query, std::span<const uint32_t> slots) const;
  /// Scans the whole table, and writes each slot's cosine to `output[targets[slot]]`. It skips a slot whose target is
  /// outside `output`.
  void cosines(std::span<const float> query, std::span<const uint32_t> targets, std::span<float> output) const;
  /// The same scan over the sign bits alone, which are an eighth of the bytes. With the default model, the error is
  /// about half a standard deviation of the cosines.
  void estimate_cosines(std::span<const float> query, std::span<const uint32_t> targets, std::span<float> output) const;

 private:
  static constexpr size_t kBlockSlots = 512;
  int8_t* address(uint32_t slot) const { return &blocks_[slot / kBlockSlots][slot % kBlockSlots * dimensions_]; }

  size_t dimensions_;
  std::vector<float> centre_;
  std::vector<float> centre_dots_;
  std::vector<std::unique_ptr<int8_t[]>> blocks_;
  std::vector<float> inverse_lengths_;
  /// For each slot, one bit a dimension, which is set if the vector is above the centre there.
  std::vector<uint64_t> sign_bits_;
  std::vector<uint32_t> free_slots_;
};

/// Pairs each of the newest documents with its few nearest older documents that reach `min_similarity`. `group` has the
/// oldest first, `vector_of` is empty for a document to skip, and `centre` is the model's mean vector.
std::vector<ClosePair> find_close_pairs(std::span<const Key> group,
                                        const std::function<QuantizedVector(Key)>& vector_of,
                                        std::span<const float> centre, float min_similarity,
                                        const std::stop_token& stop);

}  // namespace memoor::search
