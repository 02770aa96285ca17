#pragma once

// Vectors at a byte a dimension: their arithmetic, their table in memory and their store on disk.

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "search/catalog.hpp"
#include "sqlite/database.hpp"

namespace memoor::search {

/// A direction. Its length is dropped, since only cosines are taken.
using Codes = std::vector<int8_t>;
Codes quantize(std::span<const float> vector);

/// Of length 1, or all 0.
std::vector<float> restore(std::span<const int8_t> codes);

float dot(std::span<const float> first, std::span<const float> second);
void add_scaled(std::span<float> sum, std::span<const float> vector, float scale);

/// Vectors of one size, in blocks so that growing never copies them.
class VectorTable {
 public:
  explicit VectorTable(std::vector<float> centre = {}) : dimensions_(centre.size()), centre_(std::move(centre)) {}

  size_t dimensions() const { return dimensions_; }
  /// All slots are below this.
  size_t slots() const { return inverse_lengths_.size(); }
  /// Gives the slot that now holds it.
  uint32_t add(std::span<const int8_t> codes);
  void release(uint32_t slot) { free_slots_.push_back(slot); }
  std::span<const int8_t> at(uint32_t slot) const { return {address(slot), dimensions_}; }

  /// The dot product of the centre with the vector in a slot, taken at length 1.
  float centrality(uint32_t slot) const { return centralities_[slot]; }

  /// Puts the cosine of `probe`, which has length 1, and the vector in each slot at that slot's place in `cosines`. A
  /// slot whose place is outside them is skipped.
  void project(std::span<const float> probe, std::span<const uint32_t> places, std::span<float> cosines) const;

  /// The same for a list of slots, with a cosine for each.
  std::vector<float> project(std::span<const float> probe, std::span<const uint32_t> slots) const;

  /// Like `project`, but reads only which side of the centre each dimension is on, an eighth of the bytes. With the
  /// default model it errs by about half the spread of the cosines.
  void estimate(std::span<const float> probe, std::span<const uint32_t> places, std::span<float> cosines) const;

 private:
  static constexpr size_t kBlockSlots = 512;
  int8_t* address(uint32_t slot) const { return &blocks_[slot / kBlockSlots][slot % kBlockSlots * dimensions_]; }

  size_t dimensions_;
  std::vector<float> centre_;
  std::vector<float> centralities_;
  std::vector<std::unique_ptr<int8_t[]>> blocks_;
  std::vector<float> inverse_lengths_;
  /// For each slot, a bit for each dimension that lies above the centre.
  std::vector<uint64_t> sides_;
  std::vector<uint32_t> free_slots_;
};

/// Remembers the vector that a model made of a text. Any thread may call it. It is only a cache, so a failure counts
/// as a miss, and a damaged file is made anew.
class VectorStore {
 public:
  explicit VectorStore(Path path) : path_(std::move(path)) {}

  std::optional<Codes> find(Hash model, Hash text);
  void each(Hash model, const std::function<void(Hash text, std::span<const int8_t>)>& visit);
  void save(Hash model, std::span<const Hash> texts, std::span<const Codes> vectors);
  /// Erases every model's vectors of all but these sorted texts.
  Result<> keep_only(std::span<const Hash> texts);

 private:
  Result<> use(const std::function<Result<>(sql::Database&)>& work);

  Path path_;
  std::mutex mutex_;
  std::optional<sql::Database> database_;
};

}  // namespace memoor::search
