#include "embedding/encoder.hpp"

#include <numeric>

#include "embedding/math/operators.hpp"
#include "embedding/math/quantizer.hpp"
#include "embedding/weights.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace memoor::embedding {
namespace {

Result<Matrix> read_row(const Weights& weights, const std::string& name, size_t size) {
  Matrix row(1, size);
  TRY(weights.read(TRY(weights.find(name, 1, size)), 0, row.row(0)));
  return row;
}

class QuantizedDense {
 public:
  static Result<QuantizedDense> read(const Weights& weights, const std::string& name, size_t inputs, size_t outputs) {
    const auto stored = TRY(weights.find(name + ".weight", outputs, inputs));
    QuantizedDense dense;
    dense.biases_ = TRY(read_row(weights, name + ".bias", outputs));
    dense.scales_ = Matrix(1, outputs);
    Matrix panel(PackedWeights::kPanel, inputs);
    dense.weights_ = PackedWeights(dense.scales_.stride(), panel.stride());
    std::vector<float> values(panel.rows() * inputs);
    Int8Rows quantized;
    for (size_t first = 0; first < outputs; first += panel.rows()) {
      panel.keep_rows(std::min(panel.rows(), outputs - first));
      TRY(weights.read(stored, first, std::span(values).first(panel.rows() * inputs)));
      for (size_t row = 0; row < panel.rows(); ++row) std::copy_n(&values[row * inputs], inputs, panel[row]);
      quantize_rows(panel, kWeightLimits, quantized);
      dense.weights_.set(first, quantized);
      std::ranges::copy(quantized.scales, dense.scales_[0] + first);
    }
    return dense;
  }

  void apply(const Int8Rows& inputs, Matrix& outputs, Columns columns) const {
    multiply(inputs, weights_, columns, outputs);
    rescale(outputs, columns, inputs.scales, scales_, biases_);
  }

 private:
  PackedWeights weights_;
  Matrix scales_;
  Matrix biases_;
};

struct Norm {
  static Result<Norm> read(const Weights& weights, const std::string& name, const ModelConfig& config) {
    Matrix gains = TRY(read_row(weights, name + ".weight", config.width));
    Matrix biases = TRY(read_row(weights, name + ".bias", config.width));
    return Norm{std::move(gains), std::move(biases), config.epsilon};
  }

  void apply(Matrix& states) const { normalize_rows(states, gains, biases, epsilon); }

  Matrix gains;
  Matrix biases;
  float epsilon = 0;
};

/// The memory and the threads that one text has on its way through the layers.
struct Workspace {
  Workspace(size_t tokens, const ModelConfig& config, size_t thread_count)
      : threads(thread_count),
        queries(tokens, config.width),
        keys(tokens, config.width),
        values(tokens, config.width),
        inner(tokens, config.inner_width) {}

  /// Divides the columns among the threads, in multiples of `unit`.
  void share(size_t columns, size_t unit, const std::function<void(Columns)>& work) const {
    const size_t each = round_up(round_up(columns, threads) / threads, unit);
    parallel_for(round_up(columns, each) / each,
                 [&](size_t part) { work({part * each, std::min(each, columns - (part * each))}); });
  }

  /// Runs a dense layer on `matrix`, which may also take the outputs.
  void apply(const QuantizedDense& dense, const Matrix& matrix, Matrix& outputs, bool with_gelu = false) {
    quantize_rows(matrix, kInputLimits, inputs);
    outputs.keep_rows(matrix.rows());
    share(outputs.stride(), Matrix::kBlock, [&](Columns columns) {
      dense.apply(inputs, outputs, columns);
      if (with_gelu) apply_gelu(outputs, columns);
    });
  }

  size_t threads = 1;
  Matrix queries, keys, values, inner;
  Int8Rows inputs, first_inputs;
};

struct Layer {
  static Result<Layer> read(const Weights& weights, size_t number, const ModelConfig& config) {
    const std::string name = fmt("encoder.layer.{}.", number);
    const size_t width = config.width;
    Layer layer{.heads = config.heads};
    layer.query = TRY(QuantizedDense::read(weights, name + "attention.self.query", width, width));
    layer.key = TRY(QuantizedDense::read(weights, name + "attention.self.key", width, width));
    layer.value = TRY(QuantizedDense::read(weights, name + "attention.self.value", width, width));
    layer.mix = TRY(QuantizedDense::read(weights, name + "attention.output.dense", width, width));
    layer.after_attention = TRY(Norm::read(weights, name + "attention.output.LayerNorm", config));
    layer.expand = TRY(QuantizedDense::read(weights, name + "intermediate.dense", width, config.inner_width));
    layer.contract = TRY(QuantizedDense::read(weights, name + "output.dense", config.inner_width, width));
    layer.at_the_end = TRY(Norm::read(weights, name + "output.LayerNorm", config));
    return layer;
  }

  /// Gives the new states of the first `wanted` tokens.
  void apply(Matrix& states, size_t wanted, Workspace& space) const {
    const bool wants_all = wanted == states.rows();
    quantize_rows(states, kInputLimits, space.inputs);
    states.keep_rows(wanted);
    space.queries.keep_rows(wanted);
    if (!wants_all) quantize_rows(states, kInputLimits, space.first_inputs);
    // Each thread takes whole heads, so that it needs nothing from the others.
    const size_t head_size = states.columns() / heads;
    space.share(states.stride(), std::lcm(head_size, Matrix::kBlock), [&](Columns columns) {
      key.apply(space.inputs, space.keys, columns);
      value.apply(space.inputs, space.values, columns);
      query.apply(wants_all ? space.inputs : space.first_inputs, space.queries, columns);
      columns.count = std::min(columns.count, states.columns() - columns.first);
      attend(space.queries, space.keys, space.values, head_size, columns);
    });

    Matrix& update = space.queries;
    space.apply(mix, space.queries, update);
    add_rows(states, update);
    after_attention.apply(states);

    space.apply(expand, states, space.inner, true);
    space.apply(contract, space.inner, update);
    add_rows(states, update);
    at_the_end.apply(states);
  }

  size_t heads = 0;
  QuantizedDense query, key, value, mix, expand, contract;
  Norm after_attention, at_the_end;
};

class Int8Encoder final : public Encoder {
 public:
  Int8Encoder(Weights weights, const ModelConfig& config) : weights_(std::move(weights)), config_(config) {}

  Result<> read() {
    const size_t width = config_.width;
    words_ = TRY(weights_.find("embeddings.word_embeddings.weight", config_.vocabulary, width));
    positions_ = TRY(weights_.find("embeddings.position_embeddings.weight", config_.positions, width));
    const auto types = TRY(weights_.find("embeddings.token_type_embeddings.weight", config_.token_types, width));
    types_.resize(std::min(config_.token_types, 2UZ) * width);
    TRY(weights_.read(types, 0, types_));
    first_norm_ = TRY(Norm::read(weights_, "embeddings.LayerNorm", config_));
    while (layers_.size() < config_.layers) layers_.push_back(TRY(Layer::read(weights_, layers_.size(), config_)));
    return {};
  }

  Result<Vector> encode(const Tokens& tokens, Urgency urgency) const override {
    Vector vector = TRY(pooled_state(tokens, tokens.size(), urgency == Urgency::interactive ? parallel_threads() : 1));
    if (!normalize(vector)) return damaged(weights_.path(), msg("model.no_vector", "its weights give no vector"));
    return vector;
  }

  Result<Vector> encode_pair(const Tokens& tokens, size_t second) const override {
    return pooled_state(tokens, second, 1);
  }

  Result<std::string> fingerprint() const override { return weights_.fingerprint(); }

 private:
  Result<Vector> pooled_state(const Tokens& tokens, size_t second, size_t threads) const {
    Matrix states = TRY(look_up(tokens, second));
    first_norm_.apply(states);
    Workspace space(tokens.size(), config_, threads);
    for (const Layer& layer : layers_) {
      // If only the first token's state is used, the last layer need not work out the others.
      const bool first_only = config_.pooling == Pooling::first && &layer == &layers_.back();
      layer.apply(states, first_only ? 1 : states.rows(), space);
    }
    Vector sum(config_.width);
    for (size_t row = 0; row < states.rows(); ++row)
      std::ranges::transform(sum, states.row(row), sum.begin(), std::plus());
    return sum;
  }

  /// For each token, the sum of its word, position and type rows.
  Result<Matrix> look_up(const Tokens& tokens, size_t second) const {
    const size_t width = config_.width;
    std::vector<float> places(tokens.size() * width);
    TRY(weights_.read(positions_, config_.first_position, places));
    Matrix sums(tokens.size(), width);
    for (size_t place = 0; place < tokens.size(); ++place) {
      const std::span<float> sum = sums.row(place);
      TRY(weights_.read(words_, tokens[place], sum));
      const size_t type = place < second ? 0 : types_.size() - width;
      for (size_t i = 0; i < width; ++i) sum[i] += places[(place * width) + i] + types_[type + i];
    }
    return sums;
  }

  Weights weights_;
  ModelConfig config_;
  Weights::Tensor words_;
  Weights::Tensor positions_;
  /// The rows for a first text and, if the model has one, for a second.
  std::vector<float> types_;
  Norm first_norm_;
  std::vector<Layer> layers_;
};

}  // namespace

Result<std::unique_ptr<Encoder>> Encoder::load(const Path& folder, const ModelConfig& config) {
  auto weights = TRY(Weights::open(folder / kWeightsFile));
  auto encoder = std::make_unique<Int8Encoder>(std::move(weights), config);
  TRY(encoder->read());
  return encoder;
}

}  // namespace memoor::embedding
