#include "embedding/embedder.hpp"

#include <algorithm>
#include <semaphore>
#include <thread>

#include "embedding/encoder.hpp"
#include "embedding/service.hpp"
#include "embedding/source.hpp"
#include "platform/this_process.hpp"
#include "support/crypto.hpp"
#include "support/mutex.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace memoor::embedding {
namespace {

constexpr std::string_view kNoModel = "none";

/// Part of every key. Raise it with any change to the vectors, so that indexes rebuild.
constexpr int kVectorVersion = 2;

Source source_of(const Options& options) {
  return {options.model.empty() ? std::string(kDefaultModel) : options.model, options.progress};
}

/// The positions of the texts, longest first. In that order, the threads that share them finish at about the same time.
std::vector<size_t> longest_first(std::span<const std::string> texts) {
  std::vector<size_t> order(texts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](size_t position) { return texts[position].size(); });
  return order;
}

class LocalEmbedder final : public Embedder {
 public:
  explicit LocalEmbedder(const Options& options) : source_(source_of(options)) {}

  Result<> load(std::stop_token stop) override {
    const Lock lock(load_mutex_);
    if (loaded_) return {};
    const Path folder = TRY(source_.obtain(HubModel::Recheck::changed, stop));
    config_ = TRY(read_config(folder));
    tokenizer_ = TRY(load_tokenizer(folder, config_));
    encoder_ = TRY(Encoder::load(folder, config_));
    const std::string weights = TRY(encoder_->fingerprint());
    const auto identity = fmt("{} {} {} {} {} {}", kVectorVersion, weights, tokenizer_->size(), config_.uncased,
                              config_.max_tokens, std::to_underlying(config_.pooling));
    key_ = fmt("{}@{}", source_.name(), sha256(identity).substr(0, 16));
    return_free_memory();
    loaded_ = true;
    return {};
  }

  bool needs_download() const override { return source_.needs_download(); }
  std::string key() const override { return loaded_ ? key_ : ""; }
  Privacy ceiling() const override { return Privacy::no_upload; }

  Result<std::vector<Vector>> embed(std::span<const std::string> texts, Urgency urgency,
                                    std::stop_token stop) override {
    if (!loaded_) return fail(Code::unavailable, msg("model.not_loaded", "The embedding model is not loaded yet."));
    std::vector<Result<Vector>> outcomes(texts.size());
    const std::vector<size_t> order = longest_first(texts);
    std::atomic<size_t> next = 0;
    const auto work = [&] {
      for (size_t i = next++; i < order.size(); i = next++) {
        outcomes[order[i]] = embed_one(texts[order[i]], urgency, stop);
      }
    };
    if (urgency == Urgency::interactive) {
      work();
    } else {
      run_on_threads(std::min<size_t>(parallel_threads(), texts.size()), [&] {
        lower_thread_priority();
        work();
      });
    }
    std::vector<Vector> vectors(texts.size());
    for (size_t at = 0; at < texts.size(); ++at) vectors[at] = TRY(std::move(outcomes[at]));
    return vectors;
  }

 private:
  Result<Vector> embed_one(std::string_view text, Urgency urgency, const std::stop_token& stop) {
    if (stop.stop_requested()) return fail(Code::unavailable, msg("model.stopped", "Embedding was stopped."));
    auto& slots = urgency == Urgency::interactive ? interactive_slots_ : background_slots_;
    slots.acquire();
    auto vector = encoder_->encode(tokenizer_->encode(text, config_.max_tokens), urgency);
    slots.release();
    return vector;
  }

  Source source_;
  /// These limit the memory that concurrent callers use. There are two, so that a query never waits behind a batch.
  std::counting_semaphore<> interactive_slots_{parallel_threads()};
  std::counting_semaphore<> background_slots_{parallel_threads()};

  /// Lets one thread load at a time. Once `loaded_` is set, the members below never change and are read without it.
  Mutex load_mutex_;
  std::atomic<bool> loaded_ = false;
  ModelConfig config_;
  std::unique_ptr<Tokenizer> tokenizer_;
  std::unique_ptr<Encoder> encoder_;
  std::string key_;
};

}  // namespace

Result<std::unique_ptr<Embedder>> make_embedder(const Options& options) {
  if (options.model == kNoModel) return nullptr;
  if (!options.url.empty()) return make_service_embedder(options);
  return std::make_unique<LocalEmbedder>(options);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param)
Result<std::string> fetch_model(const Options& options, std::stop_token stop) {
  if (options.model == kNoModel || !options.url.empty()) {
    return fail(Code::invalid_request,
                options.model == kNoModel
                    ? msg("model.turned_off", "There is no model to fetch: embedding is turned off.")
                    : msg("model.is_a_service", "There is no model to fetch: a service does the embedding."),
                msg("model.choose_local", "Change `model` or `url` under [embedding] to use a model on this machine."));
  }
  const Path folder = TRY(source_of(options).obtain(HubModel::Recheck::all, stop));
  const ModelConfig config = TRY(read_config(folder));
  TRY(load_tokenizer(folder, config));
  TRY(Encoder::load(folder, config));
  return folder.string();
}

}  // namespace memoor::embedding
