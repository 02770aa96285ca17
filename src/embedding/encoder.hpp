#pragma once

#include <thread>

#include "embedding/embedder.hpp"
#include "embedding/tokenizer.hpp"

namespace memoor::embedding {

/// A BERT or XLM-RoBERTa model, run in int8. Any thread may call it.
class Encoder {
 public:
  static Result<std::unique_ptr<Encoder>> load(const Path& folder, const ModelConfig& config);
  virtual ~Encoder() = default;

  /// An interactive text is shared among the processors, which does not change its vector.
  virtual Result<Vector> encode(const Tokens& tokens, Urgency urgency) const = 0;

  /// Encodes two joined texts, of which the second starts at token `second`. Gives the pooled state, not normalised.
  virtual Result<Vector> encode_pair(const Tokens& tokens, size_t second) const = 0;

  /// Differs between sets of weights.
  virtual Result<std::string> fingerprint() const = 0;
};

/// Runs `work` on this many threads and waits for them. They last only as long as the work, so an idle server has none.
inline void run_on_threads(size_t count, const std::function<void()>& work) {
  std::vector<std::jthread> threads(count);
  for (auto& thread : threads) thread = std::jthread(work);
}

}  // namespace memoor::embedding
