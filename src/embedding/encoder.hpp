#pragma once

#include <memory>
#include <string>

#include "embedding/embedder.hpp"
#include "embedding/tokenizer.hpp"

namespace memoor::embedding {

/// A BERT or XLM-RoBERTa model, run in int8 on ONNX Runtime. It starts no thread. Any thread may call it.
class Encoder {
 public:
  static Result<std::unique_ptr<Encoder>> load(const Path& folder, const ModelConfig& config);
  virtual ~Encoder() = default;

  /// Takes one text at a time: activations are scaled for each run, so texts run together would change each other.
  virtual Result<Vector> encode(const Tokens& tokens) const = 0;

  /// Encodes two joined texts, of which the second starts at token `second`. Gives the pooled state, not normalised.
  virtual Result<Vector> encode_pair(const Tokens& tokens, size_t second) const = 0;

  /// Differs between sets of weights.
  virtual Result<std::string> fingerprint() const = 0;
};

}  // namespace memoor::embedding
