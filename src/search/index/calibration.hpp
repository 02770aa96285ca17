#pragma once

#include "search/index/vector_table.hpp"

namespace memoor::search {

/// Embedding models differ in the cosine that they give to unrelated texts: about 0.5 for the default model, near 0 for
/// others. So each model is measured on fixed reference sentences, and relevance is judged from these measurements.
struct Calibration {
  /// Identifies the model and its number of dimensions. 0 until a model is loaded.
  Hash key = 0;
  /// The mean vector of all the reference sentences.
  std::vector<float> centre;
  /// The mean vectors of messages about the writer's own affairs, and of small talk and general knowledge.
  std::vector<float> personal_mean;
  std::vector<float> general_mean;

  /// Projects a vector on the line between the two means: 1 at `personal_mean`, and -1 at `general_mean`.
  float personal_score(std::span<const float> vector) const;
};

std::vector<std::string> reference_sentences();

/// Takes the vectors of the reference sentences, in order.
Calibration calibrate(Hash key, std::span<const QuantizedVector> vectors);

}  // namespace memoor::search
