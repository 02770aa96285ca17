#include "embedding/reranker.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <thread>

#include "embedding/encoder.hpp"
#include "embedding/source.hpp"
#include "embedding/weights.hpp"
#include "support/mutex.hpp"
#include "support/parallel.hpp"

namespace memoor::embedding {
namespace {

/// Time grows faster than length, so a pair is cut to this many tokens, and a question to a quarter of them.
constexpr size_t kPairTokens = 256;

/// A dense layer of the classifier head. These layers are small, so they are not quantized.
struct Dense {
  std::vector<float> matrix;
  std::vector<float> bias;

  static Result<Dense> read(const Weights& weights, const std::string& name, size_t inputs, size_t outputs) {
    Dense dense{std::vector<float>(inputs * outputs), std::vector<float>(outputs)};
    TRY(weights.read(TRY(weights.find(name + ".weight", outputs, inputs)), 0, dense.matrix));
    TRY(weights.read(TRY(weights.find(name + ".bias", 1, outputs)), 0, dense.bias));
    return dense;
  }

  Vector apply(std::span<const float> input) const {
    Vector output = bias;
    for (size_t row = 0; row < output.size(); ++row) {
      output[row] += static_cast<float>(dot(std::span(matrix).subspan(row * input.size(), input.size()), input));
    }
    return output;
  }
};

/// Replaces a hint about the embedding model's settings with a hint about the reranker's.
Error for_reranker(Error error) {
  if (error.hint.contains("[embedding]")) {
    error.hint = msg("model.set_reranker",
                     "Set `rerank` under [recall] to true, to false, or to the hub name or folder of a cross-encoder.");
    if (error.code == Code::upstream_failed)
      error.hint = msg("model.check_network", "Check the network, or name a mirror in HF_ENDPOINT.");
  }
  return error;
}

class CrossEncoder final : public Reranker {
 public:
  CrossEncoder(const std::string& model, const Progress& progress) : source_(model, progress) {}

  Result<> load(std::stop_token stop) override {
    return open(HubModel::Recheck::changed, stop).transform([](const Path&) {});
  }

  Result<Path> open(HubModel::Recheck recheck, const std::stop_token& stop) {
    return source_.obtain(recheck, stop)
        .and_then([this](const Path& folder) { return read(folder); })
        .transform_error(for_reranker);
  }

  bool needs_download() const override { return source_.needs_download(); }

  Result<std::vector<float>> score(std::string_view question, std::span<const std::string> passages) override {
    const Lock turn(scoring_);
    const Tokens question_tokens = tokenizer_->encode(question, std::max(config_.max_tokens / 4, 3UZ));
    std::vector<Result<float>> outcomes(passages.size());
    std::atomic<size_t> next = 0;
    run_on_threads(parallel_threads(), [&] {
      for (size_t at = next++; at < passages.size(); at = next++)
        outcomes[at] = score_pair(question_tokens, passages[at]);
    });
    std::vector<float> log_odds(outcomes.size());
    for (size_t at = 0; at < outcomes.size(); ++at) log_odds[at] = TRY(outcomes[at]);
    return log_odds;
  }

 private:
  Result<Path> read(const Path& folder) {
    config_ = TRY(read_config(folder));
    config_.pooling = Pooling::first;
    config_.max_tokens = std::min(config_.max_tokens, kPairTokens);
    if (config_.max_tokens < 8)
      return unsupported(folder, msg("model.too_few_tokens", "it reads too few tokens to take two texts"));
    const Weights weights = TRY(Weights::open(folder / kWeightsFile));
    is_roberta_ = config_.first_position > 0;
    const std::string last = is_roberta_ ? "classifier.out_proj" : "classifier";
    if (!weights.find(last + ".weight", 1, config_.width)) {
      return unsupported(folder, msg("model.not_cross_encoder", "it is not a cross-encoder that gives one score"));
    }
    hidden_ =
        TRY(Dense::read(weights, is_roberta_ ? "classifier.dense" : "pooler.dense", config_.width, config_.width));
    output_ = TRY(Dense::read(weights, last, config_.width, 1));
    tokenizer_ = TRY(load_tokenizer(folder, config_));
    encoder_ = TRY(Encoder::load(folder, config_));
    return folder;
  }

  /// BERT reads `[CLS] question [SEP] passage [SEP]`, and RoBERTa `<s> question </s></s> passage </s>`.
  Result<float> score_pair(const Tokens& question, std::string_view passage) const {
    Tokens pair = question;
    if (is_roberta_) pair.push_back(question.back());
    const Tokens second = tokenizer_->encode(passage, config_.max_tokens - question.size());
    pair.insert(pair.end(), second.begin() + 1, second.end());
    Vector state = hidden_.apply(TRY(encoder_->encode_pair(pair, question.size())));
    for (float& value : state) value = std::tanh(value);
    const float log_odds = output_.apply(state).front();
    if (!std::isfinite(log_odds))
      return fail(Code::unreadable_file, msg("model.no_score", "The reranker's weights give no score."));
    return log_odds;
  }

  Source source_;
  ModelConfig config_;
  bool is_roberta_ = false;
  Dense hidden_;
  Dense output_;
  std::unique_ptr<Tokenizer> tokenizer_;
  std::unique_ptr<Encoder> encoder_;
  /// Lets one question at a time use all the threads, which bounds the memory that many callers take.
  Mutex scoring_;
};

}  // namespace

std::unique_ptr<Reranker> make_reranker(const std::string& model, const Progress& progress) {
  return model.empty() ? nullptr : std::make_unique<CrossEncoder>(model, progress);
}

Result<std::string> fetch_reranker(const std::string& model, const Progress& progress) {
  return TRY(CrossEncoder(model, progress).open(HubModel::Recheck::all, {})).string();
}

}  // namespace memoor::embedding
