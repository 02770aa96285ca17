#include "cli/model.hpp"

#include <thread>

#include "embedding/reranker.hpp"
#include "support/text.hpp"

namespace memoor::cli {

using namespace std::chrono_literals;

bool model_is_missing(const embedding::Options& options) {
  const auto embedder = embedding::make_embedder(options);
  return embedder && *embedder && (*embedder)->needs_download();
}

embedding::Options showing_download(embedding::Options options, Progress& progress) {
  options.progress = [&progress](std::string_view file, uint64_t done, uint64_t total) {
    if (done == total) return progress.clear();
    progress.show(fmt("{}, {} MB", file, done / 1'000'000), done, total);
  };
  return options;
}

Result<std::string> download_model(const embedding::Options& options) {
  if (model_is_missing(options)) {
    eprint(fmt("Downloading the search model {}. This happens once, and resumes if interrupted.",
               options.model.empty() ? embedding::kDefaultModel : options.model));
  }
  Progress progress;
  return embedding::fetch_model(showing_download(options, progress));
}

bool reranker_is_missing(const std::string& model) {
  const auto reranker = embedding::make_reranker(model);
  return reranker && reranker->needs_download();
}

Result<std::string> download_reranker(const std::string& model) {
  if (reranker_is_missing(model)) {
    eprint(fmt("Downloading the reranker {}. This happens once, and resumes if interrupted.", model));
  }
  Progress progress;
  return embedding::fetch_reranker(model, showing_download({}, progress).progress);
}

Result<Json> wait_for_index(Connection& connection, std::chrono::seconds timeout) {
  Progress progress;
  size_t most = 0;
  const auto start = std::chrono::steady_clock::now();
  for (auto pause = 10ms;; pause = std::min(2 * pause, 100ms)) {
    Json status = TRY(connection.get("/v1/status"));
    const Json& index = member(status, "index");
    const auto waited = std::chrono::steady_clock::now() - start;
    if (member(index, "state") != "stale" || waited >= timeout) return status;
    const size_t pending = count_of(index, "pending");
    most = std::max(most, pending);
    if (waited > 1s) progress.show(text_of(index, "detail"), most - pending, most);
    std::this_thread::sleep_for(pause);
  }
}

std::string explain_index(const Connection& connection, std::string_view detail) {
  if (connection.owner() && connection.owner()->skips_model) {
    return "The search model is not downloaded yet, so only keywords match. `memoor model fetch` gets it.";
  }
  return sanitize_line(detail);
}

}  // namespace memoor::cli
