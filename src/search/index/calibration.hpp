#pragma once

#include "search/index/vector_table.hpp"

namespace memoor::search {

/// Embedding models differ in the cosine that they give to unrelated texts: about 0.5 for the default model, near 0 for
/// others. So each model is measured on fixed reference sentences, and relevance is judged from that measurement.
struct Calibration {
  /// Identifies the model and its number of dimensions. 0 until a model is loaded.
  Hash key = 0;
  /// The mean vector of all the reference sentences.
  std::vector<float> centre;
  /// Whether it is the model whose vectors the classifiers were fitted to.
  bool is_fitted = false;
};

std::vector<std::string> reference_sentences();

/// Takes the vectors of the reference sentences.
Calibration calibrate(Hash key, std::span<const QuantizedVector> vectors);

}  // namespace memoor::search
