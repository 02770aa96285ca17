#pragma once

// The unigram tokenizer is our own, although libsentencepiece is linked, because the library is slow to load:
//
//                      Load     Resident memory (peak)   Tokens a second
//   this tokenizer     41 ms    8 MB (14 MB)             1.1 million
//   library, 0.2.1     600 ms   35 MB (63 MB)            1.6 million
//
// The library would make a start about four times as long, and a server 28 MB larger; see docs/design/performance.md.
// Its speed saves microseconds in a question that takes milliseconds to embed. The figures are medians of five new
// processes, built with -O2, in processor time and in growth of VmRSS and VmHWM. Each loaded the default model's
// 250,000 pieces and encoded 3,684 lines of this repository in English and Chinese. The ids differed in 5 lines, each
// time between two segmentations with equal scores, such as `]]` `]` and `]` `]]`.

#include <memory>
#include <string_view>
#include <vector>

#include "embedding/model.hpp"

namespace memoor::embedding {

/// Rows of the model's word table.
using Tokens = std::vector<uint32_t>;

/// Cuts text into a model's tokens. Any thread may call it.
class Tokenizer {
 public:
  virtual ~Tokenizer() = default;

  /// At most `limit` tokens, of which the first and last mark the start and the end. Text that spells such a mark is
  /// plain text.
  virtual Tokens encode(std::string_view text, size_t limit) const = 0;

  /// Every token is below this.
  virtual size_t size() const = 0;
};

/// XLM-RoBERTa's SentencePiece unigram tokenizer if the folder has one, or else BERT's WordPiece.
Result<std::unique_ptr<Tokenizer>> load_tokenizer(const Path& folder, const ModelConfig& config);

}  // namespace memoor::embedding
