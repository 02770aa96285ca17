#pragma once

#include <stop_token>

#include "search/index/vector_table.hpp"

namespace memoor::search {

/// Finds the pairs of similar documents in a large group.
class PairFinder {
 public:
  /// `centre` is the model's mean vector, from its `Calibration`.
  explicit PairFinder(std::vector<float> centre) : centre_(std::move(centre)) {}

  /// Add the oldest document first.
  void add(Key key, std::span<const int8_t> codes);

  /// Pairs each of the newest documents with its few nearest older documents that reach `min_similarity`.
  std::vector<ClosePair> find(float min_similarity, const std::stop_token& stop) const;

 private:
  std::vector<float> centre_;
  std::vector<Key> keys_;
  /// The vectors minus the centre. A document's slot is its index in `keys_`.
  VectorTable offsets_{std::vector<float>(centre_.size())};
};

}  // namespace memoor::search
