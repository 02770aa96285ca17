#pragma once

// The files of a model in the sentence-transformers layout, and what its settings say.

#include <string_view>

#include "platform/files.hpp"
#include "support/error.hpp"

namespace memoor::embedding {

inline constexpr std::string_view kConfigFile = "config.json";
inline constexpr std::string_view kWeightsFile = "model.safetensors";
inline constexpr std::string_view kSentencePieceFile = "sentencepiece.bpe.model";
inline constexpr std::string_view kWordPieceFile = "vocab.txt";
inline constexpr std::string_view kPoolingFile = "1_Pooling/config.json";
inline constexpr std::string_view kModulesFile = "modules.json";
inline constexpr std::string_view kLengthFile = "sentence_bert_config.json";
inline constexpr std::string_view kCaseFile = "tokenizer_config.json";

/// How the tokens' states become one vector.
enum class Pooling { first, mean };

struct ModelConfig {
  size_t width = 0;
  size_t inner_width = 0;
  size_t heads = 0;
  size_t layers = 0;
  size_t vocabulary = 0;
  size_t token_types = 0;
  size_t positions = 0;
  /// The row of the position table that the first token takes.
  size_t first_position = 0;
  /// With the two tokens that wrap a text.
  size_t max_tokens = 0;
  float epsilon = 0;
  Pooling pooling = Pooling::mean;
  /// Whether a WordPiece tokenizer drops case and accents.
  bool uncased = true;
};

/// What `config.json` alone says. Refuses an architecture that the encoder cannot run. Errors name `file`.
Result<ModelConfig> parse_config(std::string_view text, const Path& file);

Result<ModelConfig> read_config(const Path& folder);

/// One of a model's smaller files, which must exist.
Result<std::string> read_model_file(const Path& file);

[[nodiscard]] std::unexpected<Error> damaged(const Path& file, const Message& fault);
[[nodiscard]] std::unexpected<Error> unsupported(const Path& where, const Message& reason);

}  // namespace memoor::embedding
