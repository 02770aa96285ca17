#pragma once

#include <span>
#include <stop_token>
#include <vector>

#include "search/query.hpp"
#include "search/vectors.hpp"

namespace memoor::search {

/// Finds, among many documents, those that are close in meaning.
class PairFinder {
 public:
  /// `centre` is what the model gives to any text at all.
  explicit PairFinder(std::vector<float> centre) : centre_(std::move(centre)) {}

  /// The oldest first.
  void add(Key key, std::span<const int8_t> codes);

  /// Each of the newest documents with its nearest few older ones, if they are at least this similar.
  std::vector<ClosePair> find(float least, const std::stop_token& stop) const;

 private:
  std::vector<float> centre_;
  std::vector<Key> keys_;
  /// With the centre taken away. A document's slot is its place in `keys_`.
  VectorTable offsets_{std::vector<float>(centre_.size())};
};

}  // namespace memoor::search
