#pragma once

#include "embedding/embedder.hpp"

namespace memoor::embedding {

inline constexpr std::string_view kDefaultReranker = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1";

/// A cross-encoder: a local model that reads a question and a passage together.
class Reranker {
 public:
  virtual ~Reranker() = default;

  /// Fetches and loads what is needed, which can take minutes. One thread calls it, until it succeeds.
  virtual Result<> load(std::stop_token stop) = 0;

  /// Whether `load` has to download first.
  virtual bool needs_download() const = 0;

  /// For each passage, the log-odds that it answers the question. Any thread may call it, once `load` has succeeded.
  virtual Result<std::vector<float>> score(std::string_view question, std::span<const std::string> passages) = 0;
};

/// Takes a hub name or a folder, and does no slow work. Gives null if `model` is empty.
std::unique_ptr<Reranker> make_reranker(const std::string& model, const Progress& progress = {});

/// Downloads the model if it is not yet in the cache, checks that it runs, and gives its folder.
Result<std::string> fetch_reranker(const std::string& model, const Progress& progress = {});

}  // namespace memoor::embedding
