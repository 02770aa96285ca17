#pragma once

#include <algorithm>
#include <thread>

#include "embedding/embedder.hpp"
#include "embedding/tokenizer.hpp"

namespace memoor::embedding {

/// A BERT or XLM-RoBERTa model, run in int8. It starts no thread. Any thread may call it.
class Encoder {
 public:
  static Result<std::unique_ptr<Encoder>> load(const Path& folder, const ModelConfig& config);
  virtual ~Encoder() = default;

  virtual Result<Vector> encode(const Tokens& tokens) const = 0;

  /// Encodes two joined texts, of which the second starts at token `second`. Gives the pooled state, not normalised.
  virtual Result<Vector> encode_pair(const Tokens& tokens, size_t second) const = 0;

  /// Differs between sets of weights.
  virtual Result<std::string> fingerprint() const = 0;
};

/// How many texts to encode at once. Each thread needs several megabytes for a long text.
inline unsigned encoding_threads() { return std::clamp(std::thread::hardware_concurrency(), 1U, 4U); }

/// Runs `work` on this many threads and waits for them. They last only as long as the work, so an idle server has none.
inline void run_on_threads(size_t count, const std::function<void()>& work) {
  std::vector<std::jthread> threads(count);
  for (auto& thread : threads) thread = std::jthread(work);
}

}  // namespace memoor::embedding
